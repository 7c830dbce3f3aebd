// The entries are latches, open in the second half of a fill, when no lookup reads them. Lookups
// and flushes share the comparison of address spaces. Fills get half a cycle.
module tlb (
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] op,
  input  logic [7:0] page,
  input  logic [1:0] asid,
  input  logic [5:0] fill_frame,
  input  logic       fill_global,
  input  logic       fill_large,
  output logic       hit,
  output logic [5:0] frame
);
  // Whether p has no 1 that q lacks, and the reverse: two AND-OR gates for every two bits.
  function automatic same(input [4:0] p, input [4:0] q);
    same = p == q;
  endfunction

  logic [27:0] picked;
  logic [6:0]  found;
  logic [3:0]  match;
  logic [1:0]  next_q;  // in Gray code
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [1:0] next_n_q;
  assign next_q = ~next_n_q;

  for (genvar i = 0; i < 4; i++) begin : g_entry
    logic [7:0] page_l;
    logic [5:0] frame_l;
    logic [1:0] asid_l;
    logic       global_l, large_l, empty_q, filled, same_space;
    assign filled = op == 2'd2 && next_q == 2'(i);
    always_latch
      if (!clk && filled) begin
        {page_l, asid_l}             = {page, asid};
        {frame_l, global_l, large_l} = {fill_frame, fill_global, fill_large};
      end
    always_ff @(posedge clk) empty_q <= rst ||
        !filled && (empty_q || op == 2'd3 && same_space && !global_l);

    assign same_space = same(5'(asid_l), 5'(asid));
    assign match[i] = !empty_q && (global_l || same_space) && same(page_l[7:3], page[7:3]) &&
        (large_l || same(5'(page_l[2:0]), 5'(page[2:0])));
    assign picked[7*i+:7] = {large_l, frame_l} | {7{!match[i]}};
  end

  assign found = picked[0+:7] & picked[7+:7] & picked[14+:7] & picked[21+:7];
  assign hit = op == 2'd1 && match != 4'd0;
  assign frame = {found[5:3], found[6] ? page[2:0] : found[2:0]};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic fill_clk;
  assign fill_clk = clk || !(rst || op == 2'd2);
  always_ff @(posedge fill_clk) next_n_q <= ~(rst ? 2'd0 : {next_q[0], !next_q[1]});
endmodule
