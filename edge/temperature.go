package edge

import (
	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/host/v3/sysfs"
)

// Temperature returns the board's temperature in degrees Celsius, or false where there is no sensor to read.
func Temperature() (celsius float64, ok bool) {
	if _, err := driverreg.Init(); err != nil { // finds the sensors, the first time
		return 0, false
	}
	return firstReading(sysfs.ThermalSensors)
}

// firstReading takes the first sensor that answers. periph lists the kernel's thermal zones before other sensors, and
// on a board the first zone is the processor's. The hottest would be a worse choice: some zones report a constant.
func firstReading[S interface{ Sense(*physic.Env) error }](sensors []S) (celsius float64, ok bool) {
	for _, sensor := range sensors {
		var env physic.Env
		if sensor.Sense(&env) == nil {
			return env.Temperature.Celsius(), true
		}
	}
	return 0, false
}
