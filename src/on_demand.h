/*
 * on_demand.h
 *		Loads a shared library when one of its functions is first called.
 *
 * Each parallel worker loads this extension, and so does every DROP TABLE.  The network and archive
 * libraries bring some thirty others with them, which most connections never need.
 *
 * A stand-in has the name of the library's function, so callers use the library's own header, and
 * the compiler checks the stand-in against that.  The linker leaves a library out only if every
 * function that is called has one.
 */
#ifndef CSV_SPARK_ON_DEMAND_H
#define CSV_SPARK_ON_DEMAND_H

#include <dlfcn.h>

static inline void *
on_demand_function(const char *library, const char *name)
{
	void *handle = dlopen(library, RTLD_NOW);
	void *function = handle ? dlsym(handle, name) : NULL;

	if (function == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
				errmsg("could not load library \"%s\": %s", library, dlerror()));
	return function;
}

/* Calls the library's own function.  LIBRARY is the name that its file has at run time. */
#define CALL_ON_DEMAND(name, arguments)                                                            \
	static __typeof__(&(name)) function;                                                           \
                                                                                                   \
	if (function == NULL)                                                                          \
		function = on_demand_function(LIBRARY, #name);                                             \
	return function arguments /* NOLINT(bugprone-macro-parentheses) */

/* NOLINTBEGIN(bugprone-macro-parentheses): parameters has its own */
#define STAND_IN(type, name, parameters, arguments)                                                \
	type(name) parameters                                                                          \
	{                                                                                              \
		CALL_ON_DEMAND(name, arguments);                                                           \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
