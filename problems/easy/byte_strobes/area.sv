// Treats the lanes as four rows of four. A row is either the first, which takes a shared pattern,
// or filled whole, so each strobe is a single gate from two small decoders.
module byte_strobes (
  input  logic        write,
  input  logic [3:0]  offset,
  input  logic [2:0]  size,
  output logic [15:0] strobes
);
  logic [3:0] first, filled, pattern;
  logic       pairs, fours, eights;
  assign pairs = |size;
  assign fours = |size[2:1];
  assign eights = size[2] || &size[1:0];
  assign first = {&offset[3:2], offset[3:2] == 2'd2, offset[3:2] == 2'd1, offset[3:2] == 2'd0}
               & {4{write}};
  assign filled[0] = 1'b0;
  assign filled[1] = first[0] && eights;
  assign filled[2] = write && !offset[3] && size[2];
  assign filled[3] = write && !(&offset[3:2]) && (size[2] || (offset[3] && &size[1:0]));
  assign pattern[0] = offset[1:0] == 2'd0;
  assign pattern[1] = !offset[1] && (offset[0] || pairs);
  assign pattern[2] = offset[1] ? !offset[0] : fours;
  assign pattern[3] = fours || offset[1] && (offset[0] || pairs);

  for (genvar i = 0; i < 16; i++) assign strobes[i] = filled[i/4] || first[i/4] && pattern[i%4];
endmodule
