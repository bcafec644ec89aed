/* A load written out as a list of rates. */
#pragma once

#include "base/settings.h"

/* A Series, which is empty when absent. Its last interval may end at TIME_NEVER. */
extern const SettingType setting_steps;
