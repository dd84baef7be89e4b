/*
 * validate.h
 *		The checks of options that need the layers above options/.  None touches a file.
 */
#ifndef TOOLS_VALIDATE_H
#define TOOLS_VALIDATE_H

#include "options/settings.h"

/* Fails on a bad path, root, time filter or encoding, and as validate_value_settings does. */
extern void validate_settings(const Settings *settings);

/* Fails on a bad pattern, locale or zone. */
extern void validate_value_settings(const ValueSettings *values);

#endif
