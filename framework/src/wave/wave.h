/* What the kinds of wave share: tables (table/), sweeps over fields (sweep/), and recurrences, which use either. */
#ifndef HWI_WAVE_H
#define HWI_WAVE_H

#include "wave/pipeline.h"

/* What a sweep did to this rank's cells. */
enum { HWI_CHANGED = 1, HWI_MADE_NAN = 2 };

/* Their arguments have been checked. They are collective where the public calls are. */
typedef struct hwi_wave_methods {
    hw_status (*run)(hw_wave *wave, hw_index first, hw_index sweeps);

    /* Optional: one sweep, which sets `changes`. It `continues` straight after another such sweep. */
    hw_status (*run_watched)(hw_wave *wave, hw_index sweep, bool continues, int *changes);

    hw_status (*view)(hw_wave *wave, int plane, hw_view *view);
    hw_status (*predict)(hw_wave *wave, hw_wave_forecast *forecast);
    void (*describe)(const hw_wave *wave, hw_wave_tiling *tiling);
    void (*destroy)(hw_wave *wave);
} hwi_wave_methods;

/* The first member of each kind. */
struct hw_wave {
    const hwi_wave_methods *methods;
    hwi_pipeline *pipeline;
    hw_index most_sweeps; /* in one run, so that its steps can be counted */
    hw_index directions;  /* the sweeps in one round of them */
    bool is_stationary;   /* a cell's rule is the same in every sweep, so what one sweep leaves alone, all do */
    double seconds;
};

hw_status hwi_wave_check_schedule(int64_t schedule, hw_index block);

#endif
