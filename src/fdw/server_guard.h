/*
 * server_guard.h
 *		Keeps a server's owner from dropping its guarded options.
 */
#ifndef FDW_SERVER_GUARD_H
#define FDW_SERVER_GUARD_H

extern void server_guard_install(void);

#endif
