// Finds the longest runs of aligned pairs by a binary search, on half as many bits, then adds the
// single ones at their ends. The steps follow each other, so the path is long.
module longest_run (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  output logic        out_valid,
  output logic [4:0]  length
);
  // Bit i of runN is set where N pairs start at pair i. A stretched run starts where a run found
  // before does, so a step only has to drop the others.
  logic [8:0] run1, run2, run4, try2, try1, found4, found2, starts;
  logic [7:0] pairs;
  logic [2:0] count;
  logic       full;

  assign run1   = 9'(pairs);
  assign run2   = run1 & run1 >> 1;
  assign run4   = run2 & run2 >> 2;
  assign full   = run4[0] && run4[4];
  assign found4 = run4 | {9{!count[2]}};
  assign try2   = run2 & found4 >> 2;
  assign found2 = try2 | found4 & {9{!count[1]}};
  assign try1   = run1 & found2 >> 1;
  assign starts = count[0] ? try1 : found2;

  assign count[2] = |run4;
  assign count[1] = |try2;
  assign count[0] = |try1;

  // Bit i of `odd` says that the ones from pair i upwards are odd in number.
  logic [8:0] odd, below;
  logic       one_end, both_ends;

  always @* begin
    odd[8]   = 1'b0;
    below[0] = 1'b0;
    for (int i = 7; i >= 0; i--) begin
      pairs[i]   = word[2*i] && word[2*i+1];
      odd[i]     = word[2*i] && !(pairs[i] && !odd[i+1]);
      below[i+1] = word[2*i+1];
    end
  end

  // A full word counts as seven pairs with a one at both ends.
  assign one_end   = |(starts & (odd | below));
  assign both_ends = full || |(starts & odd & below);

  always_ff @(posedge clk) begin
    out_valid   <= in_valid && !rst;
    length[4]   <= full;
    length[3:1] <= count ^ {both_ends && &count[1:0], both_ends && count[0], both_ends};
    length[0]   <= one_end && !both_ends;
  end
endmodule
