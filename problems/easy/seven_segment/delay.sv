// Decodes all four digits while the place is being decoded, and selects among the patterns last.
// It takes four decoders.
module seven_segment (
  input  logic [15:0] digits,
  input  logic [1:0]  place,
  output logic [6:0]  segments
);
  function automatic [6:0] pattern(input [3:0] digit);
    logic w, x, y, z;
    {w, x, y, z} = digit;
    pattern[0] = w || y || x == z;
    pattern[1] = !x || (y && z) || (!y && !z);
    pattern[2] = x || !y || z;
    pattern[3] = w || (x ? y != z : y || !z);
    pattern[4] = !z && (y || !x);
    pattern[5] = w || !y && !z || x && !(y && z);
    pattern[6] = w || y && !(x && z) || x && !y;
  endfunction

  logic [6:0] low, high;
  logic [3:0] shown;
  logic       dark;

  assign shown = 4'd1 << place;
  assign dark  = digits[15:12] == 4'd0 && (&place || digits[11:8] == 4'd0)
              && (place[1] || (place[0] && digits[7:4] == 4'd0));

  assign low  = (pattern(digits[3:0]) & {7{shown[0]}}) | (pattern(digits[7:4]) & {7{shown[1]}});
  assign high = (pattern(digits[11:8]) & {7{shown[2]}}) | (pattern(digits[15:12]) & {7{shown[3]}});

  // A zero leaves segment g dark anyway.
  assign segments = (low | high) & {1'b1, {6{!dark}}};
endmodule
