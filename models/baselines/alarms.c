#include "models/baselines/alarms.h"

const Setting alarm_settings[] = {
    {"high_periods", &setting_integer, offsetof(AlarmSettings, high_periods), "3", AT_LEAST(1),
     .unit = "intervals", .meaning = "How long the metric must stay high before VMs are added."},
    {"low_periods", &setting_integer, offsetof(AlarmSettings, low_periods), "15", AT_LEAST(1),
     .unit = "intervals", .meaning = "How long it must stay low before VMs are removed."},
    {"warmup", &setting_duration, offsetof(AlarmSettings, warmup), "5m",
     .meaning = "For this long after it starts to serve, a VM counts only as capacity on order."},
    {0},
};

AlarmState alarms_update(Alarms *self, const AlarmSettings *settings, const Baseline *baseline,
                         bool high, bool low)
{
    self->high_run = high ? self->high_run + 1 : 0;
    self->low_run = low ? self->low_run + 1 : 0;
    int warm = (int)-peak_add(&self->fewest, baseline->now, settings->warmup,
                              -fmin(baseline->serving, baseline->granted));
    bool settled = warm == baseline->granted && baseline->serving == baseline->granted;
    return (AlarmState){warm, self->high_run >= settings->high_periods,
                        self->low_run >= settings->low_periods && settled};
}
