#include "diffusion/network/legendre.h"

#include "diffusion/network/stage.h"

/* An odd count damps the shortest waves best. */
double legendre_stages(double euler_steps)
{
    const double least = ceil((sqrt(9 + 16 * euler_steps) - 1) / 2);
    return least <= 2 ? 2 : least + (fmod(least, 2) == 0);
}

static double b_of(int stage_number)
{
    const double j = stage_number;
    return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1));
}

typedef struct {
    const network *net;
    double length;
    double first_gain, first_weight; /* of the starting rate: in the first stage, and in the whole step */
    double fractions[SUBSTEPS];
} legendre;

/* Substep j takes the rate at stage j, and makes stage j + 1. The weights follow from the recurrence run backwards. */
static schedule tabulate(legendre *self, time_span when, int stages, substep_tables *tables)
{
    const double unit = 4.0 / (stages * stages + stages - 2), length = when.length;
    double *fractions = self->fractions, later = 0, reach = 1, bump = 0;
    fractions[0] = 0;
    fractions[1] = unit / 3;
    for (int j = 2; j <= stages; j++) {
        const double mu = tables->mu[j - 1] = (2.0 * j - 1) / j * b_of(j) / b_of(j - 1);
        tables->nu[j - 1] = -(j - 1.0) / j * b_of(j) / b_of(j - 2);
        tables->gain[j - 1] = mu * unit * length;
        tables->gamma[j - 1] = -(1 - b_of(j - 1)) * tables->gain[j - 1];
        fractions[j] = (j * j + j - 2.0) / (stages * stages + stages - 2.0);
    }
    self->first_gain = fractions[1] * length;
    self->first_weight = 0;
    for (int j = stages; j >= 2; j--) {
        tables->weight[j - 1] = reach * tables->gain[j - 1];
        self->first_weight += reach * tables->gamma[j - 1];
        bump += tables->weight[j - 1] / length * fractions[j - 1] * (1 - fractions[j - 1]);
        const double earlier = tables->mu[j - 1] * reach + later;
        later = tables->nu[j - 1] * reach;
        reach = earlier;
    }
    self->first_weight += reach * self->first_gain;
    for (int j = 0; j < stages; j++) tables->middle[j] = time_span_start(when) + fractions[j + 1] * length / 2;
    return (schedule){when, 0, stages + 1, fractions, bump};
}

/* Without an enthalpy. */
static const double *find_reciprocals(const network *net, const double *field, int count, double room[SPAN_CELLS])
{
    const double uniform = net->per_capacity;
    for (int i = 0; i < count && !field; i++) room[i] = uniform;
    return field ? field : room;
}

/* The fields are u, the starting rate, the previous stage, the heat or NULL, the rate and the reciprocal capacities. */
static void take_first_stage(const void *context, const row *next)
{
    const legendre *self = context;
    const int count = next->cells.count;
    double *u = next->values[0], *previous = next->values[2], *heat = next->values[3], room[SPAN_CELLS];
    const double *rate = memcpy(next->values[1], next->values[4], count * sizeof *u);
    for (int i = 0; i < count; i++) previous[i] = heat ? 0 : u[i];
    if (heat) {
        for (int i = 0; i < count; i++) heat[i] = self->first_gain * rate[i];
        return storage_advance(&self->net->stored, &next->cells, *self->net->tables.middle, u, heat, u);
    }
    const double gain = self->first_gain, *reciprocals = find_reciprocals(self->net, next->values[5], count, room);
    for (int i = 0; i < count; i++) u[i] += gain * reciprocals[i] * rate[i];
}

/* The difference from the trapezoidal rule, as in the code RKC. The fields are u, the start, the two rates, the heat or
 * NULL, and the reciprocal capacities. */
static void estimate_error(const void *context, const row *next)
{
    const legendre *self = context;
    const int count = next->cells.count;
    const double *u = next->values[0], *start = next->values[1], *heat = next->values[4];
    const double *first = next->values[2], *last = next->values[3], share = 0.4 * self->length;
    double error[SPAN_CELLS];
    if (heat) {
        memcpy(error, heat, count * sizeof *error);
        for (int i = 0; i < count; i++) error[i] = share * (first[i] + last[i]) - 0.8 * error[i];
        storage_advance(&self->net->stored, &next->cells, *self->net->tables.time + self->length / 2, u, error, error);
        for (int i = 0; i < count; i++) error[i] -= u[i];
    } else {
        const double *reciprocals = find_reciprocals(self->net, next->values[5], count, error);
        for (int i = 0; i < count; i++)
            error[i] = share * (first[i] + last[i]) * reciprocals[i] - 0.8 * (u[i] - start[i]);
    }
    step_measures_add(u, start, error, count, next->greatest);
}

hw_status legendre_step(network *net, time_span when, int stages, double flows[MOST_ACCOUNTS], step_measures *measures)
{
    hw_field *const *fields = net->fields;
    legendre self = {net, .length = when.length};
    double first[MOST_ACCOUNTS], last[MOST_ACCOUNTS];
    const schedule substeps = tabulate(&self, when, stages, &net->tables);
    HW_TRY(stage_need(net, STAGE_LEGENDRE, NULL));
    hw_field *heat = net->form.has_enthalpy ? fields[WORK_HEAT] : NULL;
    HW_TRY(network_prepare(net, &substeps));
    HW_TRY(network_rate(net, 0, first));
    HW_TRY(rows_each(&(row_pass){net->order,
                                 take_first_stage,
                                 &self,
                                 4,
                                 {fields[WORK_U], fields[WORK_START_RATE], fields[WORK_PREVIOUS], heat,
                                  fields[WORK_RATE], net->stored.reciprocals}},
                     NULL));
    HW_TRY(stage_run(net, STAGE_LEGENDRE, 1, stages - 1));
    network_take_flows(net, flows);
    for (int account = 0; account < net->account_count; account++) flows[account] += self.first_weight * first[account];
    HW_TRY(network_rate(net, stages, last));
    row_totals found;
    HW_TRY(rows_each(&(row_pass){net->order,
                                 estimate_error,
                                 &self,
                                 0,
                                 {fields[WORK_U], fields[WORK_START], fields[WORK_START_RATE], fields[WORK_RATE], heat,
                                  net->stored.reciprocals}},
                     &found));
    *measures = step_measures_of(&found);
    return HW_OK;
}
