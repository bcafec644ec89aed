# A bar for each key: dark for its share of the variance alone, and light with its interactions.
rows = |label|
label_room = smaller(character * label_width, 0.55 * width) + 0.01
left = 0.25 + label_room + has_y_label * line
wide = width - left - 0.3
tall = rows * row_pitch(0.85) + 0.1
eval start(tall + 0.85)
eval panel(left, 0.3, wide, tall)
eval headings

key_x(inches) = 0.5 + (inches - 1.7) / width
set label 901 'alone' at screen key_x(0), screen down(0.13) point pt 5 ps 1.1 lc rgb 0x505050 offset character 0.8, -0.25
set label 902 'with interactions' at screen key_x(0.8), screen down(0.13) point pt 5 ps 1.1 lc rgb 0xC0C0C0 offset character 0.8, -0.25
set label 903 'chance' at screen key_x(2.5), screen down(0.13) point pt 2 ps 0.6 lc rgb 0x000000 offset character 0.8, -0.25

unset grid
set grid xtics lt 1 lc rgb 0xE4E4E4 lw 0.6
set border 1
set ytics scale 0
origin = log_any ? 0.01 : 0
set xrange [0:100]
set xtics 0, wide < 2 ? 50 : 20
if (log_any) { eval log_axis('x', origin, 100, wide / 0.7) }
set yrange [rows + 0.7:0.3]
caption = 'share of the variance of ' . metric . ' (%)'
set xlabel x_label_or(strlen(caption) * character < wide + 0.5 ? caption : 'share of the variance (%)')
at(c) = valid(c) ? larger(column(c), origin) : NaN
plot $rows using (origin):1:ytic(fitted(label[int($1)], label_stem[int($1)], label_room)) with dots lc rgb clear, \
     for [c = 4:3:-1] $rows using (origin):1:(origin):(at(c)):($1 - 0.33):($1 + 0.33):(colour($2)) \
         with boxxyerror lc rgb variable fs solid (c == 4 ? 0.35 : 1) noborder, \
     $rows using (at(4)):1:(at(5)):(at(6)) with xerrorbars lc rgb 0x000000 lw 1.2 pt 0, \
     $rows using (at(7)):1 with points lc rgb 0x000000 pt 2 ps 0.6
