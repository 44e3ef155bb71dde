package model_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"

	"engram/daemon/model"
)

func Example() {
	lamp := func(red, green uint8) *image.RGBA {
		patch := image.NewRGBA(image.Rect(0, 0, 16, 16))
		draw.Draw(patch, patch.Rect, image.NewUniform(color.RGBA{red, green, 0, 255}), image.Point{}, draw.Src)
		return patch
	}
	m, err := model.Open(model.NewMemoryStore(), model.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	_, err = m.Teach(model.Example{Class: "stop", Patch: lamp(220, 20)}, model.Example{Class: "go", Patch: lamp(20, 220)})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := m.Classify(lamp(30, 200))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Label, answer.Unfamiliar)
	// Output: go false
}
