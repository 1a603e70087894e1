#include "wavefront/compare/tables.h"

#include "wavefront/problem.h"

const findings_table wavefront_tables[FINDINGS_TABLES] = {
    {"compare",
     {{"schedule", true, wavefront_schedule_names},
      {"ranks", true, NULL},
      {"threads", true, NULL},
      {"block", true, NULL},
      {"auto", true, NULL},
      {"seconds", false, NULL},
      {"predicted_seconds", false, NULL},
      {"speed_up", false, NULL},
      {"messages", true, NULL},
      {"waiting", false, NULL},
      {"spread", false, NULL},
      {"tie", true, NULL}}},
    {"modelled_projection",
     {{"ranks", true, NULL},
      {"latency", false, NULL},
      {"block", true, NULL},
      {"seconds", false, NULL},
      {"efficiency", false, NULL},
      {"fine_efficiency", false, NULL}}},
    {"timeline",
     {{"row", true, NULL},
      {"worker", true, NULL},
      {"begin", false, NULL},
      {"end", false, NULL},
      {"busy", false, NULL}}},
    {"conditions",
     {{"rounds", true, NULL}, {"latency", false, NULL}, {"across_nodes", true, NULL}, {"load", false, NULL}}},
    {"dependences",
     {{"i", true, NULL}, {"j", true, NULL}, {"k", true, NULL}, {"flow", true, NULL}, {"memory", true, NULL}}},
    {"order",
     {{"i", true, NULL},
      {"j", true, NULL},
      {"k", true, NULL},
      {"dimensions", true, NULL},
      {"blocks_along", true, NULL},
      {"strips_along", true, NULL},
      {"skew", true, NULL}}},
};

bool findings_share_workers(const double *trial, const double *other)
{
    return trial[TRIAL_RANKS] == other[TRIAL_RANKS] && trial[TRIAL_THREADS] == other[TRIAL_THREADS];
}

const char *findings_axis_name(double axis)
{
    return axis == 0 ? "i" : axis == 1 ? "j" : axis == 2 ? "k" : "the sweeps";
}

void wavefront_tables_report(const findings *found, report *parent)
{
    const findings_table *schema = wavefront_tables;
    findings_report(found, schema, PROJECTION, report_list(parent, schema[PROJECTION].group), true);
    findings_report(found, schema, CONDITIONS, parent, false);
    findings_report(found, schema, DEPENDENCES, report_list(parent, schema[DEPENDENCES].group), true);
    findings_report(found, schema, ORDER, report_object(parent, schema[ORDER].group), false);
}

hw_status wavefront_tables_load(const hw_reader *file, findings *found)
{
    HW_TRY(findings_load(file, wavefront_tables, found));
    for (int row = 0; row < found->count[TIMELINE]; row++) {
        const double trial = found->rows[TIMELINE][row][SPAN_TRIAL];
        if (!(trial >= 0 && trial < found->count[TRIALS])) return findings_refuse(file);
    }
    return HW_OK;
}
