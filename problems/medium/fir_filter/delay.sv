// Transposed form in carry-save: one chain adds the positive powers of two of the taps, and one
// the negative. Each stage is one full adder or part of a prefix tree. It takes hundreds of flops.
module fir_filter (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  input  logic signed [7:0] sample,
  output logic              out_valid,
  output logic signed [7:0] filtered
);
  localparam int C = 15, W = 14;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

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

  // The taps are 1 - 4, 8 - 1, 32 - 4 and their mirror images. These are the two shifts.
  localparam logic [17:0] PLUS = {3'd0, 3'd3, 3'd5, 3'd5, 3'd3, 3'd0};
  localparam logic [17:0] MINUS = {3'd2, 3'd0, 3'd2, 3'd2, 3'd0, 3'd2};
  // Samples are taken plus 128, and their complements stand for their negations. This constant
  // takes those offsets away again, and rounds.
  localparam logic [14:0] BIAS = 15'(32 - 82 * 128 - 18 * 127);

  // The next state of a chain: each tap adds its multiple of x to the sum of the tap before.
  function automatic [179:0] advance(input [179:0] sums, input [7:0] x, input [17:0] shifts,
      input [14:0] bias);
    advance[29:0] = {15'(x) << shifts[2:0], bias};
    for (int i = 1; i < 6; i++)
      advance[30*i+:30] = compress(sums[30*i-30+:15], 15'(x) << shifts[3*i+:3], sums[30*i-15+:15]);
  endfunction

  // Its state after a long run of one value.
  function automatic [179:0] settled(input [7:0] x, input [17:0] shifts, input [14:0] bias);
    logic [179:0] sums;
    sums = '0;
    for (int i = 0; i < 6; i++) sums = advance(sums, x, shifts, bias);
    settled = sums;
  endfunction

  logic [179:0] plus_q, minus_q;
  logic [44:0]  three_q;
  logic [29:0]  two_q;
  logic [27:0]  tree_q, tree;
  logic [14:0]  odd_q, total;
  logic [12:6]  odd2_q, carries_q;
  logic [7:0]   x;
  logic [4:0]   valid_q;
  logic         sign_q, top_q;
  assign x = {!sample[7], sample[6:0]};

  logic sample_en, sample_clk;
  always_latch if (!clk) sample_en = rst || in_valid;
  assign sample_clk = clk & sample_en;

  always_ff @(posedge sample_clk) begin
    plus_q  <= rst ? settled(8'd128, PLUS, BIAS) : advance(plus_q, x, PLUS, BIAS);
    minus_q <= rst ? settled(8'd127, MINUS, 15'd0) : advance(minus_q, ~x, MINUS, 15'd0);
  end

  assign tree = levels(tree_q, 4, 8);
  assign total = odd_q ^ {tree[13:0], 1'b0};
  assign filtered = {sign_q, (odd2_q ^ carries_q | {7{top_q && !sign_q}}) & {7{top_q || !sign_q}}};
  assign out_valid = valid_q[4];

  always_ff @(posedge clk) begin
    valid_q <= rst ? 5'd0 : {valid_q[3:0], in_valid};
    three_q <= {compress(minus_q[179:165], minus_q[164:150], plus_q[164:150]), plus_q[179:165]};
    two_q   <= compress(three_q[44:30], three_q[29:15], three_q[14:0]);

    odd_q  <= two_q[29:15] ^ two_q[14:0];
    tree_q <= levels({two_q[28:15] | two_q[13:0], two_q[28:15] & two_q[13:0]}, 1, 2);

    odd2_q    <= odd_q[12:6];
    carries_q <= tree[11:5];
    sign_q    <= total[14];
    top_q     <= total[13];
  end
endmodule
