// Package web is a node's HTTP API, and the client that commands use to reach it. docs/http.md lists the routes.
//
// One handler serves two listeners. The TCP one stands behind a guard: on loopback it needs no login and refuses
// what a web page could send, and anywhere else it needs the token. The socket in the state folder needs neither,
// because only the state's owner can open it.
//
// With no daemon, a Local serves the routes about models within a command, so each operation is written once.
//
// Bodies, connections and simultaneous decodings are all bounded. A Client is safe for concurrent use.
package web
