// Package netlink asks the Linux kernel about interfaces, routes and TCP
// sockets, none of which needs a privilege. It is empty on other systems.
//
// It is written here because package syscall keeps no socket open and knows
// only dumps, and the libraries for netlink do work when a program starts.
// The formats are those of netlink(7), rtnetlink(7) and sock_diag(7).
package netlink
