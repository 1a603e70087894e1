#include "diffusion/thin_layers.h"

#include <math.h>
#include <stdlib.h>

enum { SLAB_CELLS = 1 << 19, CORNERS = 8 };

/* Conductivities that differ by less than this are not told apart. */
static const double least_contrast = 1.25;

/* Faces and corners move by this share of a cell, off the round numbers where interfaces tend to be. */
static const double nudge = 0x1p-30;

typedef struct {
    double lo[3], hi[3];
} region;

/* The box between two centres, or a wall and a centre. */
typedef struct {
    const integrand *conductivity;
    bool joining;
    int axis;
    double face_at;
    region box;
    double centre[3]; /* of the face */
} centre_link;

/* Where there is no such mean, as where the conductivity falls to 0 on an insulated wall, it is NaN, and the link is
 * left as it is. */
static double mean_in(const centre_link *self, region box, hw_mean mean)
{
    double value;
    hw_means_desc request = {sizeof request, .hi = {1, 1, 1, 1}, .values = &value,
                             .mean = mean,   .axis = self->axis, .flags = HW_MEANS_POSITIVE};
    for (int axis = 0; axis < 3; axis++) {
        request.lattice.origin[axis] = box.lo[axis];
        request.lattice.spacing[axis] = box.hi[axis] - box.lo[axis];
    }
    for (int axis = 0; axis <= TIME; axis++) request.lattice.cells[axis] = 1;
    hw_means_report report;
    return hw_quadrature_means(integrand_quadrature(self->conductivity), &request, &report) == HW_OK ? value : NAN;
}

/* The mean of the conductivity when joining, and otherwise of its reciprocal: so the layer in question stands out
 * either way. */
static double prominence(const centre_link *self, region box)
{
    return self->joining ? mean_in(self, box, HW_MEAN_ARITHMETIC) : 1 / mean_in(self, box, HW_MEAN_HARMONIC);
}

static region flattened(region box, int axis, double at)
{
    box.lo[axis] = box.hi[axis] = at;
    return box;
}

static region corner_of(region box, int corner)
{
    for (int axis = 0; axis < 3; axis++) box = flattened(box, axis, (corner >> axis & 1 ? box.hi : box.lo)[axis]);
    return box;
}

/* Whether a layer parts two corners of a box around the face, so that every way between them along its edges crosses
 * it. */
static bool is_thin(const centre_link *self)
{
    const geometry *shape = self->conductivity->shape;
    const int corners = 1 << shape->dimensions;
    region box = {{0}, {0}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double reach = shape->spacing[axis] * (self->joining || axis == self->axis ? 1 : 0.5);
        box.lo[axis] = fmax(self->centre[axis] - reach, geometry_wall(shape, 2 * axis)) + nudge * reach;
        box.hi[axis] = fmin(self->centre[axis] + reach, geometry_wall(shape, 2 * axis + 1)) - nudge * reach;
    }
    double at[CORNERS], way[CORNERS][CORNERS]; /* the worst edge on the best way */
    for (int from = 0; from < corners; from++) {
        const region point = corner_of(box, from);
        const double value = quantity_at(self->conductivity->given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
        at[from] = self->joining ? value : 1 / value;
        for (int to = 0; to < from; to++) {
            region edge = corner_of(box, to);
            for (int axis = 0; axis < 3; axis++) edge.hi[axis] = point.hi[axis];
            way[from][to] = way[to][from] = (from ^ to) & ((from ^ to) - 1) ? INFINITY : prominence(self, edge);
        }
        way[from][from] = 0;
    }
    bool parted = false;
    for (int via = 0; via < corners; via++)
        for (int from = 0; from < corners; from++)
            for (int to = 0; to < corners; to++) {
                way[from][to] = fmin(way[from][to], fmax(way[from][via], way[via][to]));
                parted |= via == corners - 1 && way[from][to] > least_contrast * fmax(at[from], at[to]);
            }
    return parted;
}

/* Whether the link's two sides across `axis` differ by more than `plain`, in a half or a quarter of them. */
static bool sides_differ(const centre_link *self, int axis, double plain)
{
    for (int part = 0; part < 1 << self->conductivity->shape->dimensions; part++) {
        if (part >> axis & 1) continue;
        region box = self->box;
        for (int other = 0; other < 3; other++)
            if (other != axis) (part >> other & 1 ? box.lo : box.hi)[other] = (box.lo[other] + box.hi[other]) / 2;
        const double inset = nudge * (box.hi[axis] - box.lo[axis]);
        if (fabs(prominence(self, flattened(box, axis, box.lo[axis] + inset)) -
                 prominence(self, flattened(box, axis, box.hi[axis] - inset))) > plain)
            return true;
    }
    return false;
}

static double size_of(region box)
{
    double size = 1;
    for (int axis = 0; axis < 3; axis++) size *= box.hi[axis] > box.lo[axis] ? box.hi[axis] - box.lo[axis] : 1;
    return size;
}

/* The integral of what the conductivity has above `plain`. */
static double excess(const centre_link *self, region box, double plain)
{
    return (prominence(self, box) - plain) * size_of(box);
}

/* Whether the conductor that crosses the face stays on the same lines through one half of the link, or just ends. The
 * face is trimmed down to the conductor, for as long as what lies behind it is nearly all that the half holds. */
static bool runs_straight(const centre_link *self, region half, double plain)
{
    const int along = self->axis, dimensions = self->conductivity->shape->dimensions;
    const double at = self->centre[along], section = excess(self, flattened(half, along, at), plain);
    for (int face = 0; face < 2 * dimensions; face++) {
        const int axis = face / 2;
        const double side = self->centre[axis] + (face % 2 - 0.5) * (1 - nudge) * (half.hi[axis] - half.lo[axis]);
        if (axis != along && !(excess(self, flattened(half, axis, side), plain) < section / 4)) return false;
    }
    const double all = excess(self, half, plain);
    for (int axis = 0; axis < dimensions; axis++)
        for (double step = (half.hi[axis] - half.lo[axis]) / 2;
             axis != along && 64 * step > half.hi[axis] - half.lo[axis]; step /= 2) {
            for (int side = 0; side < 2; side++) {
                region rest = half;
                (side ? rest.hi : rest.lo)[axis] += side ? -step : step;
                if (rest.lo[axis] < rest.hi[axis] && excess(self, flattened(rest, along, at), plain) > 0.98 * section)
                    half = rest;
            }
            if (!(excess(self, half, plain) > 0.9 * all)) return false;
        }
    return true;
}

/* Lines in series are right for a straight conductor, and find its gaps. */
static double joined_value(const centre_link *self, double along, double plain)
{
    double resistance = 0;
    for (int side = 0; side < 2; side++) {
        region half = self->box;
        (side ? half.lo : half.hi)[self->axis] = self->centre[self->axis];
        const double share = side ? 1 - self->face_at : self->face_at;
        if (share > 0)
            resistance += share / (runs_straight(self, half, plain) ? mean_in(self, half, HW_MEAN_SERIES) : along);
    }
    return 1 / resistance;
}

/* A conductor that covers the face and runs straight on lies across the link, and joins nothing. */
static void join(const centre_link *self, double *value)
{
    const region face = flattened(self->box, self->axis, self->centre[self->axis]);
    const double along = prominence(self, face);
    if (!(along > least_contrast * *value) || !is_thin(self)) return;
    const double plain = mean_in(self, face, HW_MEAN_HARMONIC);
    if (along > least_contrast * plain) {
        *value = fmax(*value, joined_value(self, along, plain));
        return;
    }
    for (int axis = 0; axis < self->conductivity->shape->dimensions; axis++)
        if (axis != self->axis && sides_differ(self, axis, *value)) *value = along;
}

static double resistivity_at(const centre_link *self, region point)
{
    return 1 / quantity_at(self->conductivity->given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
}

/* Whether the two centres conduct better than `plain`, and each way between them by a side of the link worse, and one
 * of those ways meets the insulator in an end. That shows the tip of a coating, which may part none of the corners. */
static bool parts_centres(const centre_link *self, region line, double plain)
{
    const int along = self->axis;
    const double inset = nudge * (line.hi[along] - line.lo[along]),
                 ends[2] = {line.lo[along] + inset, line.hi[along] - inset};
    for (int end = 0; end < 2; end++)
        if (!(resistivity_at(self, flattened(line, along, ends[end])) < plain)) return false;
    bool leaves_by_end = false;
    for (int face = 0; face < 2 * self->conductivity->shape->dimensions; face++) {
        const int axis = face / 2;
        if (axis == along) continue;
        const double side = line.lo[axis] + (face % 2 - 0.5) * (1 - nudge) * (self->box.hi[axis] - self->box.lo[axis]);
        region half = line;
        (face % 2 ? half.hi : half.lo)[axis] = side;
        const bool in_end = fmax(prominence(self, flattened(half, along, ends[0])),
                                 prominence(self, flattened(half, along, ends[1]))) > least_contrast * plain;
        if (!in_end && !(prominence(self, flattened(line, axis, side)) > least_contrast * plain)) return false;
        leaves_by_end |= in_end;
    }
    return leaves_by_end;
}

/* With its two ends alike, what conducts beside the line is a hole in the insulator, or a conductor along it. The link
 * may then have gained the halves of those around it, but not a way round the insulator. */
static void seal(const centre_link *self, double *value)
{
    region line = self->box;
    for (int axis = 0; axis < 3; axis++)
        if (axis != self->axis) line = flattened(line, axis, self->centre[axis]);
    const double across = prominence(self, line), widest = 1 << (self->conductivity->shape->dimensions - 1);
    if (!(across * *value > least_contrast)) return;
    const bool parted = parts_centres(self, line, 1 / *value);
    if (!parted && !is_thin(self)) return;
    *value = parted || sides_differ(self, self->axis, 1 / *value)
                 ? 1 / across
                 : fmin(*value, widest * mean_in(self, self->box, HW_MEAN_SERIES));
}

static void mend_link(centre_link link, const hw_lattice *lattice, const hw_index at[3], double *value)
{
    centre_link *self = &link;
    for (int axis = 0; axis < 3; axis++) {
        const double share = axis != self->axis ? 0.5 : self->face_at + (self->face_at < 1 ? nudge : -nudge);
        self->box.lo[axis] = lattice->origin[axis] + (double)at[axis] * lattice->spacing[axis];
        self->box.hi[axis] = self->box.lo[axis] + lattice->spacing[axis];
        self->centre[axis] = self->box.lo[axis] + share * lattice->spacing[axis];
    }
    (self->joining ? join : seal)(self, value);
}

/* Only links whose arithmetic or harmonic mean is far from their value are looked into. */
static hw_status mend_slab(const centre_link *self, const hw_means_desc *given, hw_box cells, double *means)
{
    const hw_view view = integrand_packed(means, cells);
    hw_means_desc request = integrand_request(given->lattice, cells, &view);
    request.mean = self->joining ? HW_MEAN_ARITHMETIC : HW_MEAN_HARMONIC;
    request.flags = HW_MEANS_POSITIVE;
    HW_TRY(integrand_means(self->conductivity, &request, NULL));
#pragma omp parallel for collapse(2) schedule(dynamic, 4) num_threads(self->conductivity->threads)
    for (hw_index k = cells.lo[2]; k < cells.hi[2]; k++)
        for (hw_index j = cells.lo[1]; j < cells.hi[1]; j++)
            for (hw_index i = cells.lo[0]; i < cells.hi[0]; i++) {
                const double mean = HW_AT(view, double, i, j, k);
                const hw_index at[3] = {i, j, k};
                double *value = given->values;
                for (int axis = 0; axis < 3; axis++) value += (at[axis] - given->lo[axis]) * given->stride[axis];
                if (self->joining ? mean > least_contrast * *value : *value > least_contrast * mean)
                    mend_link(*self, &given->lattice, at, value);
            }
    return HW_OK;
}

static hw_status mend(centre_link self, const hw_means_desc *request)
{
    hw_box cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.lo[axis] = request->lo[axis];
        cells.hi[axis] = request->hi[axis];
    }
    if (hw_box_cells(cells) == 0) return HW_OK;
    const int across = self.conductivity->shape->dimensions - 1;
    const hw_index end = cells.hi[across], layer = hw_box_cells(cells) / (end - cells.lo[across]);
    const hw_index thickness = 1 + SLAB_CELLS / layer;
    double *means = malloc(layer * thickness * sizeof *means);
    hw_status status = means ? HW_OK : hw_error_set(HW_ERR_MEMORY, "out of memory for the means of the conductivity.");
    for (; cells.lo[across] < end && status == HW_OK; cells.lo[across] += thickness) {
        cells.hi[across] = cells.lo[across] + thickness < end ? cells.lo[across] + thickness : end;
        status = mend_slab(&self, request, cells, means);
    }
    free(means);
    return status;
}

hw_status thin_layers_join(const integrand *conductivity, const hw_means_desc *request, double face_at)
{
    return mend((centre_link){conductivity, true, (int)request->axis, .face_at = face_at}, request);
}

hw_status thin_layers_seal(const integrand *conductivity, const hw_means_desc *request, double face_at)
{
    return mend((centre_link){conductivity, false, (int)request->axis, .face_at = face_at}, request);
}
