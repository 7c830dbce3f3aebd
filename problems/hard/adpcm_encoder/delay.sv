// A sample a cycle. All fourteen thresholds, kept in registers, are compared at once, while all
// sixteen predictions and five sets of thresholds are worked out for one selector. It is huge.
module adpcm_encoder (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic signed [11:0] sample,
  output logic               out_valid,
  input  logic               out_ready,
  output logic [3:0]         code
);
  // The step sizes, from entry 48 down.
  localparam logic [538:0] SIZES = {
    11'd1552, 11'd1411, 11'd1282, 11'd1166, 11'd1060, 11'd963, 11'd876, 11'd796, 11'd724,
    11'd658, 11'd598, 11'd544, 11'd494, 11'd449, 11'd408, 11'd371, 11'd337, 11'd307,
    11'd279, 11'd253, 11'd230, 11'd209, 11'd190, 11'd173, 11'd157, 11'd143, 11'd130,
    11'd118, 11'd107, 11'd97, 11'd88, 11'd80, 11'd73, 11'd66, 11'd60, 11'd55,
    11'd50, 11'd45, 11'd41, 11'd37, 11'd34, 11'd31, 11'd28, 11'd25, 11'd23,
    11'd21, 11'd19, 11'd17, 11'd16
  };

  // {overflow, sum} of three numbers, by a row of full adders and a Kogge-Stone tree.
  function automatic [12:0] add(input [11:0] p, input [11:0] q, input [11:0] r);
    logic [11:0] sums, carries, passes, makes;
    sums    = p ^ q ^ r;
    carries = p & q | (p | q) & r;
    makes   = sums & carries << 1;
    passes  = sums | carries << 1;
    for (int span = 1; span < 12; span *= 2) begin
      makes  = makes | passes & makes << span;
      passes = passes & passes << span;
    end
    add = {carries[11] || makes[11], sums ^ carries << 1 ^ makes << 1};
  endfunction

  // The thresholds of codes 7, 6, 5, 4 and 3 for one step size.
  function automatic [59:0] thresholds(input [11:0] s);
    thresholds = {s + (s >> 1) + (s >> 2), s + (s >> 1), s + (s >> 2), s, (s >> 1) + (s >> 2)};
  endfunction

  // The table of those, one bit of every entry at a time.
  function automatic [48:0] column(input int k);
    logic [59:0] entry;
    for (int i = 0; i < 49; i++) begin
      entry     = thresholds({1'b0, SIZES[11*i+:11]});
      column[i] = entry[k];
    end
  endfunction

  // The index falls by 1, or rises by 2, 4, 6 or 8. It is one-hot.
  function automatic [48:0] moved(input [48:0] from, input int move);
    moved = move == 0 ? from >> 1 | 49'(from[0]) :
        from << 2 * move | {|(from >> 48 - 2 * move), 48'd0};
  endfunction

  logic [95:0] limits;  // the thresholds of all eight codes
  logic [59:0] limits_q, limits_d;
  logic [48:0] before_q, current;  // the index of the last sample, and of this one
  logic [11:0] predicted_q, offered, size, raised, lowered;
  logic [17:0] reaches;
  logic [8:0]  level;  // a thermometer code
  logic [4:0]  moves, moves_q;

  // Samples and predictions are taken plus 2048.
  assign offered = {!sample[11], sample[10:0]};
  assign size    = {1'b0, limits_q[22:12]};
  assign limits  = {limits_q[59:24], size, 1'b0, limits_q[10:0], size >> 1, size >> 2, 12'd0};

  logic [191:0] candidates;
  for (genvar down = 0; down < 2; down++) begin : g_way
    // Downwards, everything is mirrored by inverting the sample and the prediction.
    logic [11:0] from, to;
    assign from = predicted_q ^ {12{1'(down)}};
    assign to   = offered ^ {12{1'(down)}};
    for (genvar m = 0; m < 8; m++) begin : g_code
      logic [12:0] gap, next;
      logic        picked;
      assign gap  = m == 0 ? add(predicted_q, ~offered, 12'd0) : add(from, ~to, limits[12*m+:12]);
      assign next = add(from, size >> 3, limits[12*m+:12]);
      assign reaches[9*down+m] = gap[12] == (m == 0 && down == 1);

      // A prediction that overflows is never picked. These are inverted, so that leaves the limit.
      assign picked = reaches[9*down+m] && !reaches[9*down+m+1] && !next[12];
      assign candidates[12*(8*down+m)+:12] = ~next[11:0] & {12{picked}};
    end
    assign reaches[9*down+8] = 1'b0;
  end

  assign level = reaches[17:9] | reaches[8:0];
  assign moves = {level[7:4] & ~level[8:5], !level[4]};
  assign code  = {reaches[9], level[4], level[6] || level[2] && !level[4],
                  |(level & ~(level >> 1) & 9'h0aa)};
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  // The index makes its move a cycle late, which takes load off the selector.
  always @* begin
    current = '0;
    for (int i = 0; i < 5; i++) current |= moved(before_q, i) & {49{moves_q[i]}};
  end

  logic [299:0] entries;
  for (genvar i = 0; i < 5; i++) begin : g_move
    logic [48:0] index;
    assign index = moved(current, i);
    for (genvar k = 0; k < 60; k++) assign entries[60*i+k] = |(index & column(k));
  end

  always @* begin
    {lowered, raised, limits_d} = '0;
    for (int i = 0; i < 8; i++) begin
      raised  |= candidates[12*i+:12];
      lowered |= candidates[96+12*i+:12];
    end
    for (int i = 0; i < 5; i++) limits_d |= entries[60*i+:60] & {60{moves[i]}};
  end

  logic step_en, step_clk;
  always_latch if (!clk) step_en = rst || in_valid && out_ready;
  assign step_clk = clk & step_en;

  always_ff @(posedge step_clk) begin
    predicted_q <= rst ? 12'd2048 : lowered | ~raised & {12{reaches[0]}};
    before_q    <= rst ? 49'd1 : current;
    moves_q     <= rst ? 5'd1 : moves;
    limits_q    <= rst ? thresholds(12'd16) : limits_d;
  end
endmodule
