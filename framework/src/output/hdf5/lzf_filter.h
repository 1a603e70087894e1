/* h5py's LZF compression, which HDF5 itself lacks. Debian 12's plugin for it does not load. */
#ifndef HWI_OUTPUT_LZF_FILTER_H
#define HWI_OUTPUT_LZF_FILTER_H

/* Let HDF5 read such chunks, unless it can already. Local. */
void hwi_lzf_register(void);

#endif
