#!/bin/sh
# Writes the pictures that Go has no encoder for. Each is three 16-pixel cells wide.
set -eu
cd "$(dirname "$0")"

# draw LUMA ALPHA FRAMES OUTPUT...
draw() {
	picture="color=s=48x16:r=5,format=rgba,geq=r='$1':g='$1':b='$1':a='$2'" frames=$3
	shift 3
	ffmpeg -v error -y -f lavfi -i "$picture" -frames:v "$frames" "$@"
}

step='255*not(eq(floor(X/16),N))' # cell N of frame N is black
draw "$step" 255 1 -c:v libwebp still.webp
draw "$step" '255*lt(X,32)' 1 -c:v libwebp transparent.webp
draw "$step" 255 3 moving.gif
draw "$step" 255 3 -f apng moving.png
draw "$step" 255 3 -c:v libwebp_anim moving.webp
