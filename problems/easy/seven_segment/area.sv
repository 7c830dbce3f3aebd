// Uses the codes above 9 to shrink the decoder, builds most segments from others, and darkens only
// the pattern of a zero. The path is long.
module seven_segment (
  input  logic [15:0] digits,
  input  logic [1:0]  place,
  output logic [6:0]  segments
);
  logic w, x, y, z, dark, outer, a, b, c, d, e, f, g;
  assign {w, x, y, z} = digits[4*place+:4];

  // `dark` matters only if the selected digit is 0. `outer` is high for a 0 that is shown, 8 and 9.
  assign dark = !(|digits[15:12]) && (place[1] || place[0] && !(|digits[11:8]));
  assign outer = w || !((x || y) || (z || dark));

  assign g = w || (x || y) && !(x && y && z);
  assign d = outer || g && (y || z);
  assign f = outer || g && x;
  assign a = d || y;
  assign b = !(x && d) && (c || y);
  assign c = x || z || outer;
  assign e = d && !z;

  assign segments = {g, f, e, d, c, b, a};
endmodule
