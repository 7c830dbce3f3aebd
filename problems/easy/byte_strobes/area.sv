// Treats the lanes as four rows of four. A row that has any strobe takes a shared pattern, or is
// filled whole if the row before it is used too. That reuse saves gates, and lengthens the path.
module byte_strobes (
  input  logic        write,
  input  logic [3:0]  offset,
  input  logic [2:0]  size,
  output logic [15:0] strobes
);
  logic [3:0] used, pattern;
  logic       fours, odd, upper, low, high;

  assign fours = size[2] || size[1];
  assign odd   = offset[0] || size[0] || fours;
  assign upper = offset[2] || size[2] || &size[1:0];
  assign low   = write && !offset[3];
  assign high  = write && (offset[3] || size[2]);

  assign used = {high && upper, high && !(&offset[3:2]), low && upper, low && !offset[2]};

  assign pattern[0] = offset[1:0] == 2'd0;
  assign pattern[1] = !offset[1] && odd;
  assign pattern[2] = offset[1] ? !offset[0] : fours;
  assign pattern[3] = odd && (offset[1] || fours);

  // A transfer that spans several rows already has the pattern's top bit set.
  assign strobes[3:0]   = pattern & {4{used[0]}};
  assign strobes[7:4]   = (pattern | {1'b0, {3{used[0]}}}) & {4{used[1]}};
  assign strobes[11:8]  = (pattern | {1'b0, {3{!offset[3]}}}) & {4{used[2]}};
  assign strobes[15:12] = (pattern | {1'b0, {3{used[2]}}}) & {4{used[3]}};
endmodule
