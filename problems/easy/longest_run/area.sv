// A binary search on the length. It tries to stretch all the runs found so far by 8 bits, then by
// 4, and then by 3, 2 and 1 at once. The steps follow each other, so the path is long.
module longest_run (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  output logic        out_valid,
  output logic [4:0]  length
);
  // Bit i of runN is set where N ones start at bit i. A stretched run starts where a run found
  // before does, so a step only has to drop the others.
  logic [16:0] ones, run2, run4, run8, try4, try3, try2, try1, found8, found4;
  logic        full;

  assign ones   = 17'(word);
  assign run2   = ones & ones >> 1;
  assign run4   = run2 & run2 >> 2;
  assign run8   = run4 & run4 >> 4;
  assign full   = run8[0] && run8[8];
  assign found8 = run8 | {17{!(|run8)}};
  assign try4   = run4 & found8 >> 4;
  assign found4 = (try4 | {17{!(|try4)}}) & found8;
  assign try2   = run2 & found4 >> 2;
  assign try3   = ones & try2 >> 1;
  assign try1   = ones & found4 >> 1;

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    length    <= full ? 5'd16 : {1'b0, |run8, |try4, |try2, |try3 || (!(|try2) && |try1)};
  end
endmodule
