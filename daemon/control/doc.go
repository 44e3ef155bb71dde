// Package control is the Unix socket in a state folder, through which commands reach the daemon that holds it.
//
// The socket is open to its owner alone, as the rest of the state is, so whoever can connect needs no login.
package control
