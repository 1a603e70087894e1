/* The target's side of the packet route: a task that carries out what origins send. */
#ifndef HWM_RMA_SERVER_H
#define HWM_RMA_SERVER_H

#include "rma/window.h"

/** Call it after hwm_origin_side_start. */
void hwm_server_start(hwm_win *window);

/** No packet may be in flight. */
void hwm_server_stop(hwm_win *window);

#endif
