// A polyphase FIR with a carry-save accumulator. The term for either value of the next bit is
// ready beforehand, and the carries are resolved in the last three stages. It takes many flops.
module cic_decimator (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       pulse,
  output logic       out_valid,
  output logic [9:0] level
);
  localparam int C = 10, W = 9;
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

  // The weights of the newest and the oldest of three bits that lie eight apart, by phase.
  localparam logic [47:0] NEWEST = {6'd1, 6'd3, 6'd6, 6'd10, 6'd15, 6'd21, 6'd28, 6'd36};
  localparam logic [47:0] OLDEST = {6'd21, 6'd15, 6'd10, 6'd6, 6'd3, 6'd1, 6'd0, 6'd0};

  // The sum of the weights that `bits` picks. All three add up to 64.
  function automatic [6:0] weight(input int phase, input [2:0] bits);
    logic [6:0] newest, oldest;
    newest = 7'(NEWEST[6*(phase%8)+:6]);
    oldest = 7'(OLDEST[6*(phase%8)+:6]);
    weight = bits[0] * newest + bits[1] * (7'd64 - newest - oldest) + bits[2] * oldest;
  endfunction

  logic [55:0] weights_q, weights_d, weights_start;
  logic [19:0] total, total_q, final_q;
  logic [17:0] tree1_q, tree2_q;
  logic [13:0] history_q, terms_q, terms_d;
  logic [9:0]  odd1_q, odd2_q;
  logic [7:0]  phase_q;
  logic [6:0]  term_q;
  logic [3:0]  old_q, valid_q;
  logic        clear_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [55:0] weights_n_q;
  assign weights_q = ~weights_n_q;
  logic [19:0] final_n_q;
  assign final_q = ~final_n_q;

  for (genvar k = 0; k < 8; k++) assign weights_start[7*k+:7] = weight(1, 3'(k));

  // weights_q and old_q, the two old bits decoded, run a sample ahead of terms_q.
  always @* begin
    {weights_d, terms_d} = '0;
    for (int k = 0; k < 8; k++) begin
      for (int i = 0; i < 8; i++) weights_d[7*k+:7] |= weight(i + 2, 3'(k)) & {7{phase_q[i]}};
      terms_d[7*(k%2)+:7] |= weights_q[7*k+:7] & {7{old_q[k/2]}};
    end
  end

  logic sample_en, sample_clk;
  always_latch if (!clk) sample_en = rst || in_valid;
  assign sample_clk = clk & sample_en;

  always_ff @(posedge sample_clk) begin
    phase_q     <= rst ? 8'd1 : {phase_q[6:0], phase_q[7]};
    history_q   <= rst ? 14'd0 : {history_q[12:0], pulse};
    old_q       <= rst ? 4'd1 : 4'd1 << {history_q[13], history_q[5]};
    weights_n_q <= ~(rst ? weights_start : weights_d);
    terms_q     <= rst ? {7'd36, 7'd0} : terms_d;
  end

  assign total = compress(total_q[9:0], 10'(term_q), total_q[19:10]);
  assign level = odd2_q ^ {9'(levels(tree2_q, 8, 8)), 1'b0};
  assign out_valid = valid_q[3];

  always_ff @(posedge clk) begin
    valid_q <= rst ? 4'd0 : {valid_q[2:0], in_valid && phase_q[7]};
    term_q  <= terms_q[13:7] & {7{in_valid && pulse}} | terms_q[6:0] & {7{in_valid && !pulse}};
    clear_q <= rst || in_valid && phase_q[7];

    total_q   <= clear_q ? 20'd0 : total;
    final_n_q <= ~total;

    odd1_q  <= final_q[19:10] ^ final_q[9:0];
    tree1_q <= levels({final_q[18:10] | final_q[8:0], final_q[18:10] & final_q[8:0]}, 1, 1);

    odd2_q  <= odd1_q;
    tree2_q <= levels(tree1_q, 2, 4);
  end
endmodule
