/* Packing into and out of a user's buffer. The native form is the bare stream of data, with no header. */
#include "api/result.h"
#include "object/external32.h"

typedef struct packed_buffer {
    const void *base;
    MPI_Count size;
    hwm_count_slot position;
} packed_buffer;

typedef enum direction { PACKING, UNPACKING } direction;

static hwm_call enter_external(hwm_site site, const char *datarep)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_arg_pointer(&call, "datarep", datarep);
    HWM_REQUIRE(&call, strcmp(datarep, "external32") == 0, MPI_ERR_UNSUPPORTED_DATAREP,
                "datarep = \"%.64s\" is not \"external32\"", datarep);
    return call;
}

/* Here and below, a call without a communicator is one of the external forms. */
static MPI_Count packed_bytes(hwm_call *call, MPI_Count count, const hwm_datatype *type)
{
    MPI_Count bytes = 0;
    HWM_REQUIRE(call, !__builtin_mul_overflow(count, call->comm ? type->size : type->external_size, &bytes),
                MPI_ERR_COUNT, "the size of %lld items does not fit in 64 bits", (long long)count);
    return bytes;
}

static int transfer(hwm_call call, direction way, const void *buffer, MPI_Count count, MPI_Datatype datatype,
                    packed_buffer packed)
{
    const char *side = way == PACKING ? "out" : "in";
    hwm_span data = hwm_arg_operand(&call, way == PACKING ? "in" : "out", buffer, count, datatype);
    long long bytes = packed_bytes(&call, count, data.type), position = hwm_count_slot_read(&call, packed.position);
    long long size = packed.size;
    HWM_REQUIRE(&call, position >= 0 && position <= size, MPI_ERR_ARG,
                "position = %lld is not between 0 and %ssize = %lld", position, side, size);
    HWM_REQUIRE(&call, bytes <= size - position, MPI_ERR_TRUNCATE,
                "the data takes %lld bytes, but %ssize = %lld leaves %lld after position = %lld", bytes, side, size,
                size - position, position);
    HWM_REQUIRE(&call, packed.base || bytes == 0, MPI_ERR_BUFFER, "%sbuf is NULL", side);
    if (call.error) return hwm_leave(&call, call.error);

    char *at = hwm_displace(packed.base, position);
    if (call.comm && way == PACKING)
        hwm_pack(data, 0, at, bytes);
    else if (call.comm)
        hwm_unpack(data, 0, at, bytes);
    else if (way == PACKING)
        call.error = hwm_external32_pack(data, at);
    else
        hwm_external32_unpack(data, hwm_span_bytes(data), at);
    hwm_count_slot_write(&call, packed.position, position + bytes);
    return hwm_leave(&call, MPI_SUCCESS);
}

static int measure(hwm_call call, MPI_Count incount, MPI_Datatype datatype, hwm_count_slot size)
{
    hwm_arg_count(&call, "incount", incount);
    const hwm_datatype *type = hwm_arg_object(&call, "datatype", datatype, HWM_KIND_DATATYPE);
    hwm_count_slot_write(&call, size, packed_bytes(&call, incount, type));
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Pack(const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize, int *position,
              MPI_Comm comm)
{
    return transfer(hwm_enter(HWM_HERE, comm), PACKING, inbuf, incount, datatype,
                    (packed_buffer){outbuf, outsize, HWM_SLOT(position)});
}
HWM_ALIAS(Pack);

int PMPI_Pack_c(const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf, MPI_Count outsize,
                MPI_Count *position, MPI_Comm comm)
{
    return transfer(hwm_enter(HWM_HERE, comm), PACKING, inbuf, incount, datatype,
                    (packed_buffer){outbuf, outsize, HWM_SLOT(position)});
}
HWM_ALIAS(Pack_c);

int PMPI_Unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount, MPI_Datatype datatype,
                MPI_Comm comm)
{
    return transfer(hwm_enter(HWM_HERE, comm), UNPACKING, outbuf, outcount, datatype,
                    (packed_buffer){inbuf, insize, HWM_SLOT(position)});
}
HWM_ALIAS(Unpack);

int PMPI_Unpack_c(const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf, MPI_Count outcount,
                  MPI_Datatype datatype, MPI_Comm comm)
{
    return transfer(hwm_enter(HWM_HERE, comm), UNPACKING, outbuf, outcount, datatype,
                    (packed_buffer){inbuf, insize, HWM_SLOT(position)});
}
HWM_ALIAS(Unpack_c);

int PMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int *size)
{
    return measure(hwm_enter(HWM_HERE, comm), incount, datatype, HWM_SLOT(size));
}
HWM_ALIAS(Pack_size);

int PMPI_Pack_size_c(MPI_Count incount, MPI_Datatype datatype, MPI_Comm comm, MPI_Count *size)
{
    return measure(hwm_enter(HWM_HERE, comm), incount, datatype, HWM_SLOT(size));
}
HWM_ALIAS(Pack_size_c);

int PMPI_Pack_external(const char *datarep, const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf,
                       MPI_Aint outsize, MPI_Aint *position)
{
    return transfer(enter_external(HWM_HERE, datarep), PACKING, inbuf, incount, datatype,
                    (packed_buffer){outbuf, outsize, HWM_SLOT(position)});
}
HWM_ALIAS(Pack_external);

int PMPI_Pack_external_c(const char *datarep, const void *inbuf, MPI_Count incount, MPI_Datatype datatype, void *outbuf,
                         MPI_Count outsize, MPI_Count *position)
{
    return transfer(enter_external(HWM_HERE, datarep), PACKING, inbuf, incount, datatype,
                    (packed_buffer){outbuf, outsize, HWM_SLOT(position)});
}
HWM_ALIAS(Pack_external_c);

int PMPI_Unpack_external(const char datarep[], const void *inbuf, MPI_Aint insize, MPI_Aint *position, void *outbuf,
                         int outcount, MPI_Datatype datatype)
{
    return transfer(enter_external(HWM_HERE, datarep), UNPACKING, outbuf, outcount, datatype,
                    (packed_buffer){inbuf, insize, HWM_SLOT(position)});
}
HWM_ALIAS(Unpack_external);

int PMPI_Unpack_external_c(const char datarep[], const void *inbuf, MPI_Count insize, MPI_Count *position, void *outbuf,
                           MPI_Count outcount, MPI_Datatype datatype)
{
    return transfer(enter_external(HWM_HERE, datarep), UNPACKING, outbuf, outcount, datatype,
                    (packed_buffer){inbuf, insize, HWM_SLOT(position)});
}
HWM_ALIAS(Unpack_external_c);

int PMPI_Pack_external_size(const char *datarep, int incount, MPI_Datatype datatype, MPI_Aint *size)
{
    return measure(enter_external(HWM_HERE, datarep), incount, datatype, HWM_SLOT(size));
}
HWM_ALIAS(Pack_external_size);

int PMPI_Pack_external_size_c(const char *datarep, MPI_Count incount, MPI_Datatype datatype, MPI_Count *size)
{
    return measure(enter_external(HWM_HERE, datarep), incount, datatype, HWM_SLOT(size));
}
HWM_ALIAS(Pack_external_size_c);
