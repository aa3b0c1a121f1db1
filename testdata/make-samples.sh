#!/bin/sh
# Writes the files in samples/. Needs ffmpeg and fonts-noto-cjk.
set -eu
cd "$(dirname "$0")/samples"

cat >clean.txt <<'END'
周末去了西湖，天气很好，回来的路上在书店买了两本小说。
The class on Tuesday was excellent, and the café next door makes good coffee.
END

cat >spam.txt <<'END'
本公司长期代*开*發*票，价格优惠，欢迎咨询。
Win big tonight at the best 0nline ｃａｓｉｎｏ in town!
END

# caption TEXT COLOUR SIZE Y
caption() {
	echo "drawtext=font=Noto Sans CJK SC:text=$1:fontcolor=$2:fontsize=$3:x=(w-tw)/2:y=$4"
}

ffmpeg -v error -y -f lavfi -i color=0xfff3d6:640x360 -frames:v 1 -vf \
	"$(caption 本公司代开发票 0xb01010 56 70),$(caption 'Visit our online casino today' 0x102060 36 210)" advert.png

ffmpeg -v error -y -f lavfi -i gradients=640x360:c0=0x102040:c1=0x305060:speed=0.02:seed=1:d=6:r=25 -vf \
	"$(caption 今天天气很好 white 44 270):enable='lt(t,2)',
	$(caption 代开发票 white 44 270):enable='gte(t,2)*lt(t,4)',
	$(caption 'online casino' yellow 40 50):enable='gte(t,5)*lt(t,5.4)'" \
	-pix_fmt yuv420p -movflags +faststart clip.mp4
