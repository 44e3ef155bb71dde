// Package scene draws a yard with a gate and serves it as an MJPEG camera, for the demo and for tests.
//
// No two frames are alike: the light drifts, the camera shakes, things stand a little differently and the sensor is
// noisy. A Camera is safe for concurrent use.
package scene
