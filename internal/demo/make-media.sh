#!/usr/bin/env bash
# Draws the pictures and the clip in samples/. It needs ffmpeg and fonts-noto-cjk.
set -euo pipefail
cd "$(dirname "$0")/samples"
font=$(fc-match -f '%{file}' 'Noto Sans CJK SC:bold')

text() { echo "drawtext=fontfile=$font:text='$1':fontsize=$2:fontcolor=$3:x=(w-tw)/2:y=$4${5:+:enable='between(t,$5)'}"; }
sky() { echo "gradients=s=640x360:r=10:c0=$1:c1=$2:x0=320:y0=0:x1=320:y1=359:speed=0.00001"; }
draw() { ffmpeg -v error -y -f lavfi -i "$1" -vf "$2" "${@:3}"; }
ridge='gt(Y,215+38*sin(X/70)+16*sin(X/23))'
hills="format=rgb24,geq=r='if($ridge,40+Y/20,r(X,Y))':g='if($ridge,150-Y/6,g(X,Y))':b='if($ridge,80,b(X,Y))'"

draw "$(sky 0x7fb4ea 0xffe0b0)" "$hills" -frames:v 1 -q:v 6 hills.jpg
draw "$(sky 0x5a1030 0xc8402a)" "$(text 周末福利夜 40 white 50),$(text '真人娱乐 天天返水' 58 0xffe070 140),$(text 'Get 50 free spins tonight' 30 white 260)" \
	-frames:v 1 -q:v 6 poster.jpg
draw "$(sky 0x7fb4ea 0xffe0b0)" "$hills,$(text 今天带大家去爬山 32 white 300 0,3),$(text 无抵押贷款请私信 32 white 300 4,6),$(text 山顶的风景真不错 32 white 300 7,9),$(text 'betting tips every day' 32 white 300 10,12)" \
	-t 12 -pix_fmt yuv420p -c:v libvpx-vp9 -crf 45 -b:v 0 walk.webm
