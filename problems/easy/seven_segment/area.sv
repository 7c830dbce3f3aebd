// Uses the codes above 9 to shrink the decoder, and darkens only the pattern of a zero: every
// other digit is lit by terms of its own. The test for zero comes after the selector.
module seven_segment (
  input  logic [15:0] digits,
  input  logic [1:0]  place,
  output logic [6:0]  segments
);
  logic w, x, y, z, wanted, outer;
  assign {w, x, y, z} = digits[4*place+:4];
  assign wanted = place == 2'd0 || place != 2'd3 && |digits[15:12] || !place[1] && |digits[11:8];
  // High for a 0 that is shown, and for 2, 8 and 9.
  assign outer = w || !x && !z && (y || wanted);

  assign segments[0] = outer || y || x && z;
  assign segments[1] = outer || y && z || !y && x != z;
  assign segments[2] = x || z || segments[5];
  assign segments[3] = outer || y && !(x && z) || x && !y && z;
  assign segments[4] = !z && (y || outer);
  assign segments[5] = outer && !y || x && !(y && z);
  assign segments[6] = w || y && !(x && z) || x && !y;
endmodule
