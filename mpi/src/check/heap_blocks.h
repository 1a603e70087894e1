/* The sizes of the blocks that a program frees. */
#ifndef HWM_CHECK_HEAP_BLOCKS_H
#define HWM_CHECK_HEAP_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

/** Of a block that is about to go to `function`, such as free or an operator delete. 1 if the program has put an
 *  allocator of its own in that function's place, which cannot be asked. */
size_t hwm_heap_block_bytes(void *memory, uintptr_t function);

#endif
