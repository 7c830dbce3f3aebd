// A restoring array, each row only as wide as its remainder, cut into 17 stages. A row has three
// parts, and most stages hold two. It gives a result a cycle, with hundreds of flops.
module square_root (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] radicand,
  input  logic [1:0]  mode,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] root,
  output logic        exact
);
  localparam int W = 15, STAGES = 16;
  // For each row from the last, whether flops follow its {mux, second half, first half}.
  localparam logic [38:0] CUTS = 39'b001_010_101_010_101_010_101_010_101_010_101_000_000;
  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction

  // The whole pipeline stops while a result waits.
  logic [STAGES-1:0] full;
  assign out_valid = full[STAGES-1];
  assign in_ready = out_ready || !out_valid;
  logic step_en, step_clk;
  always_latch if (!clk) step_en = out_ready || !out_valid || rst;
  assign step_clk = clk & step_en;
  always_ff @(posedge step_clk)
    if (rst) full <= '0;
    else full <= {full[STAGES-2:0], in_valid};

  for (genvar i = 0; i < 13; i++) begin : g_row
    localparam logic [14:0] MASK = ~(15'h7ffc << i);
    logic [29:0] tree, tree1, tree2;
    logic [17:0] rest, rest1, rest2, rest3;  // the radicand's other bits, and the mode
    logic [14:0] prior, shifted, trial, kept1, odd1, kept2, odd2, borrows2, after;
    logic [12:0] bits, bits1, bits2, bits3;
    logic        fits2;
    if (i == 0) begin : g_first
      assign {prior, bits, rest} = {28'd0, radicand, mode};
    end else begin : g_later
      assign {prior, bits, rest} = {g_row[i-1].after, g_row[i-1].bits3, g_row[i-1].rest3};
    end
    assign shifted = {prior[12:0], rest[17:16]};
    assign trial = {bits, 2'b01};

    assign tree = levels({~shifted | trial, ~shifted & trial}, 1, 2);
    delay_line #(91, CUTS[3*i]) u_first (.clk(step_clk),
        .d({tree, shifted, shifted ^ trial, bits, rest[15:2], 2'b00, rest[1:0]}),
        .q({tree1, kept1, odd1, bits1, rest1}));

    assign tree2 = levels(tree1, 4, 8);
    delay_line #(77, CUTS[3*i+1]) u_second (.clk(step_clk),
        .d({!tree2[i+2], tree2[13:0], 1'b0, kept1, odd1, bits1, rest1}),
        .q({fits2, borrows2, kept2, odd2, bits2, rest2}));

    delay_line #(46, CUTS[3*i+2]) u_mux (.clk(step_clk),
        .d({(fits2 ? odd2 ^ borrows2 : kept2) & MASK, bits2[11:0], fits2, rest2}),
        .q({after, bits3, rest3}));
  end

  // The thirteenth row gives only the bit that rounds. The increment is prepared beside it.
  logic [11:0] floor, flips_q;
  logic        exact15, upwards_q;
  assign floor = g_row[12].bits[11:0];
  assign root = g_row[12].bits1[11:0] ^
      flips_q & {12{g_row[12].rest1[0] && g_row[12].fits2 || upwards_q}};

  // A root is exact if nothing remains once the radicand's bits are used up.
  delay_line #(1, 5) u_exact (.clk(step_clk), .d(g_row[8].kept1 == 15'd0), .q(exact15));

  always_ff @(posedge step_clk) begin
    for (int i = 0; i < 12; i++) flips_q[i] <=
        &(floor | 12'hfff << i) && !(&(floor | ~(12'hfff << i)));
    upwards_q <= g_row[12].rest[1] && !exact15;
    exact     <= exact15;
  end
endmodule

// Delays a word by N cycles, which may be none.
module delay_line #(
  parameter int W = 1,
  parameter int N = 1
) (
  input  logic         clk,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  if (N == 0) begin : g_none
    assign q = d;
  end else begin : g_flops
    logic [N*W-1:0] words;
    always_ff @(posedge clk) words <= (N * W)'({words, d});
    assign q = words[N*W-1-:W];
  end
endmodule
