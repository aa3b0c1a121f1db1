#!/bin/sh
# Writes the picture and the video that the doctor reads. Needs ffmpeg and fonts-noto-cjk.
set -eu
cd "$(dirname "$0")"
text="drawtext=font=Noto Sans CJK SC:fontsize=36:x=30"
scene="color=white:320x160:d=1:r=10,$text:y=30:text=今天天气很好,$text:y=90:text=Good morning"
ffmpeg -v error -y -f lavfi -i "$scene" -frames:v 1 -pix_fmt gray sample.png
ffmpeg -v error -y -f lavfi -i "$scene" -pix_fmt yuv420p sample.mp4
