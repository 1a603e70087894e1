#include "quadrature/gauss.h"

const hwi_gauss_rule hwi_gauss_rules[HWI_MOST_POINTS + 1] = {
    {{0}, {0}},
    {{0.0}, {1.0}},
    {{-0.28867513459481287, 0.28867513459481287}, {0.5, 0.5}},
    {{-0.3872983346207417, 0.0, 0.3872983346207417}, {0.27777777777777785, 0.4444444444444444, 0.27777777777777785}},
    {{-0.4305681557970263, -0.16999052179242813, 0.16999052179242813, 0.4305681557970263},
     {0.17392742256872684, 0.3260725774312731, 0.3260725774312731, 0.17392742256872684}},
    {{-0.453089922969332, -0.26923465505284155, 0.0, 0.26923465505284155, 0.453089922969332},
     {0.11846344252809471, 0.2393143352496831, 0.2844444444444445, 0.2393143352496831, 0.11846344252809471}},
    {{-0.466234757101576, -0.33060469323313224, -0.11930959304159847, 0.11930959304159847, 0.33060469323313224,
      0.466234757101576},
     {0.08566224618958487, 0.18038078652406947, 0.23395696728634569, 0.23395696728634569, 0.18038078652406947,
      0.08566224618958487}},
};

const hwi_gauss_rule hwi_split_rules[HWI_MOST_POINTS + 1] = {
    [2] = {{-0.25, 0.25}, {0.5, 0.5}},
    [4] = {{-0.39433756729740643, -0.10566243270259357, 0.10566243270259357, 0.39433756729740643},
           {0.25, 0.25, 0.25, 0.25}},
    [6] = {{-0.44364916731037085, -0.25, -0.05635083268962915, 0.05635083268962915, 0.25, 0.44364916731037085},
           {0.1388888888888889, 0.2222222222222222, 0.1388888888888889, 0.1388888888888889, 0.2222222222222222,
            0.1388888888888889}},
};

const hwi_gauss_rule hwi_root_rules[HWI_MOST_POINTS + 1] = {
    [5] = {{-0.4782646176557567, -0.32098342335005653, 0.0, 0.32098342335005653, 0.4782646176557567},
           {0.06806300566371512, 0.2533053014788997, 0.35726338571477045, 0.2533053014788997, 0.06806300566371512}},
    [6] = {{-0.4879616801507938, -0.39082627965600775, -0.15377920921842494, 0.15377920921842494, 0.39082627965600775,
            0.4879616801507938},
           {0.03858439461397769, 0.16706714987605706, 0.29434845550996525, 0.29434845550996525, 0.16706714987605706,
            0.03858439461397769}},
};

/* The centre is wrong by up to a 24th of the second derivative, and two points by a 4320th of the fourth. Both are held
 * below a millionth, so that a change of rule does not show in a solver's order of convergence. More points are held to
 * 1e-4 by the fourth derivative too, which is their worst case: on a smooth function they do far better. */
static const double most_second = 24 * 3e-7;
static const double most_fourth[HWI_MOST_POINTS + 1] = {0, 0, 4320 * 1e-6, 1, 8, 24, 50};
static const double worst_error = 1e-4;

int hwi_gauss_points(const hwi_derivatives *along, double size)
{
    if (!isfinite(size)) return 0;
    if (along->second <= most_second * size) return 1;
    for (int points = 2; points <= HWI_MOST_POINTS; points++)
        if (along->fourth <= most_fourth[points] * size) return points;
    return 0;
}

double hwi_gauss_error(const hwi_derivatives *along)
{
    return along->fourth * (worst_error / most_fourth[HWI_MOST_POINTS]);
}

hwi_derivatives hwi_derivatives_of_reciprocal(const hwi_derivatives *along, double least)
{
    if (!(least > 0)) return (hwi_derivatives){HWI_EVERYTHING, INFINITY, INFINITY, INFINITY};
    const double f1 = hwi_magnitude(along->slope) / least, f2 = along->second / least, f3 = along->third / least;
    const double square = f1 * f1, mixed = hwi_times(f1, f2);
    return (hwi_derivatives){{-f1, f1},
                             f2 + 2 * square,
                             f3 + 6 * (mixed + square * f1),
                             along->fourth / least + 8 * hwi_times(f1, f3) + 6 * f2 * f2 + 36 * hwi_times(f1, mixed) +
                                 24 * square * square};
}
