// One comparator serves both signs, and shares its terms with the test for equality. It ripples
// two bits at a time in Ling's form, which is slow. NaNs only steer the one selector.
module half_compare (
  input  logic [15:0] a,
  input  logic [15:0] b,
  output logic        less,
  output logic        equal,
  output logic        unordered,
  output logic [15:0] minimum
);
  logic [14:0] x, y, wins, holds;
  logic [6:0]  pairs;
  logic        a_nan, b_nan, below, same, a_first, take_a, take_b, nans;
  assign a_nan = &a[14:10] && |a[9:0];
  assign b_nan = &b[14:10] && |b[9:0];
  assign nans = a_nan && b_nan;
  assign {x, y} = {a[14:0], b[14:0]};
  assign wins = ~x & y;
  assign holds = ~x | y;
  for (genvar i = 0; i < 7; i++) assign pairs[i] = &holds[2*i+1+:2];

  logic ordered;
  always @* begin
    ordered = wins[0];
    for (int i = 0; i < 7; i++) ordered =
        pairs[i] && (wins[2*i+1] || (i > 0 && wins[2*i]) || ordered);
    ordered |= wins[14];
  end
  assign same = !ordered && &pairs && holds[0];
  assign below = ordered;

  assign a_first = a[15] == b[15] ? below != a[15] : a[15];
  assign take_a = !a_nan && (b_nan || a_first);
  assign take_b = !b_nan && !take_a;

  assign unordered = a_nan || b_nan;
  assign equal = !a_nan && same && (a[15] == b[15] || a[14:0] == 15'd0);
  assign less = !unordered && !equal && a_first;
  assign minimum[15] = a[15] && !a_nan || b[15] && !b_nan;
  assign minimum[14:10] = a[14:10] & {5{take_a}} | b[14:10] & {5{!take_a}};
  assign minimum[9:0] = a[9:0] & {10{take_a}} | b[9:0] & {10{take_b}} | {nans, 9'd0};
endmodule
