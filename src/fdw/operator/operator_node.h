/*
 * operator_node.h
 *		Runs an operator as a CustomScan node.
 */
#ifndef FDW_OPERATOR_OPERATOR_NODE_H
#define FDW_OPERATOR_OPERATOR_NODE_H

extern void operator_nodes_register(void);

#endif
