/*
 * access.h
 *		Which servers and tables are ours, and who may use the tools on them.
 */
#ifndef TOOLS_ACCESS_H
#define TOOLS_ACCESS_H

extern bool is_our_server(Oid server_id);
extern bool is_our_table(Oid relation_id);

/* The server of this name, which must be ours, and on which the current user must have USAGE. */
extern Oid usable_server(const char *name);

#endif
