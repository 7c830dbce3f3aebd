// Treats the lanes as four rows of four. A row that has any strobe is either the first, which
// takes a shared pattern, or filled whole. Each strobe is one gate behind two small decoders.
module byte_strobes (
  input  logic        write,
  input  logic [3:0]  offset,
  input  logic [2:0]  size,
  output logic [15:0] strobes
);
  logic [3:0] used, past, pattern;
  logic       fours, odd, upper;

  assign fours = size[2] || size[1];
  assign odd   = offset[0] || size[0] || fours;
  assign upper = offset[2] || size[2] || &size[1:0];

  assign used[0] = write && !(offset[3] || offset[2]);
  assign used[1] = (write && !offset[3]) && upper;
  assign used[2] = past[3] && (write && (offset[3] || size[2]));
  assign used[3] = upper && (write && (offset[3] || size[2]));

  // A row that is used lies past the offset's row.
  assign past = {!(&offset[3:2]), !offset[3], !offset[2], 1'b0};

  assign pattern[0] = offset[1:0] == 2'd0;
  assign pattern[1] = !offset[1] && odd;
  assign pattern[2] = !(&offset[1:0]) && (offset[1] || fours);
  assign pattern[3] = odd && (offset[1] || fours);

  for (genvar i = 0; i < 16; i++) assign strobes[i] = used[i/4] && (past[i/4] || pattern[i%4]);
endmodule
