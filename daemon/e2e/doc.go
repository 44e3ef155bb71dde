// Package e2e tests the built engram binary as its users meet it: with a real MJPEG stream, Mosquitto and its clients,
// signals and files. It also holds the import rules between the project's parts.
package e2e
