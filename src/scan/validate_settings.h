/*
 * validate_settings.h
 *		The checks of options that need the layers above options/.  None touches a file.
 */
#ifndef SCAN_VALIDATE_SETTINGS_H
#define SCAN_VALIDATE_SETTINGS_H

#include "options/settings.h"

/* Fails on a bad path, root, time filter or encoding, and as validate_value_settings does. */
extern void validate_settings(const Settings *settings);

/* The settings that a table with these DefElems would have, checked as its own would be. */
extern Settings *validated_settings(List *options, Oid server_id);

/* Fails on a bad pattern, locale or zone. */
extern void validate_value_settings(const ValueSettings *values);

#endif
