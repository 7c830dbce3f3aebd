// A sample a cycle. All fourteen thresholds are compared at once, while all sixteen predictions
// and five step sizes are worked out, and one selector picks among them. It is very large.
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
  localparam int C = 14, W = 13;
  // The step sizes, from entry 48 down.
  localparam logic [538:0] SIZES = {
    11'd1552, 11'd1411, 11'd1282, 11'd1166, 11'd1060, 11'd963, 11'd876, 11'd796, 11'd724,
    11'd658, 11'd598, 11'd544, 11'd494, 11'd449, 11'd408, 11'd371, 11'd337, 11'd307,
    11'd279, 11'd253, 11'd230, 11'd209, 11'd190, 11'd173, 11'd157, 11'd143, 11'd130,
    11'd118, 11'd107, 11'd97, 11'd88, 11'd80, 11'd73, 11'd66, 11'd60, 11'd55,
    11'd50, 11'd45, 11'd41, 11'd37, 11'd34, 11'd31, 11'd28, 11'd25, 11'd23,
    11'd21, 11'd19, 11'd17, 11'd16
  };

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

  // The sum of {sums, carries}.
  function automatic [13:0] resolve(input [27:0] pair);
    logic [25:0] tree;
    tree    = levels({pair[26:14] | pair[12:0], pair[26:14] & pair[12:0]}, 1, 8);
    resolve = pair[27:14] ^ pair[13:0] ^ {tree[12:0], 1'b0};
  endfunction

  // The table of {s / 2 + s / 4, s}, one bit of every entry at a time.
  function automatic [48:0] column(input int k);
    logic [21:0] entry;
    for (int i = 0; i < 49; i++) begin
      entry     = {(SIZES[11*i+:11] >> 1) + (SIZES[11*i+:11] >> 2), SIZES[11*i+:11]};
      column[i] = entry[k];
    end
  endfunction

  logic [48:0] index_q, index_d;
  logic [21:0] sizes_q, sizes_d;
  logic [12:0] next_q, next_d;
  logic [13:0] offered, predicted, size;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [48:0] index_n_q;
  assign index_q = ~index_n_q;
  logic [55:0] parts;  // 0 to 3 quarters of the size
  logic [17:0] reaches;
  logic [15:0] picks;
  logic [4:0]  moves;

  // Samples are taken plus 2048. The prediction is limited on its way out of the register, in
  // which bit 12 says that it is out of range, and bit 11 then at which end.
  assign offered = {2'b00, !sample[11], sample[10:0]};
  assign predicted = {2'b00, next_q[12] ? {12{!next_q[11]}} : next_q[11:0]};
  assign size = 14'(sizes_q[10:0]);
  assign parts = {14'(sizes_q[21:11]), size >> 1, size >> 2, 14'd0};

  logic [207:0] candidates;
  for (genvar down = 0; down < 2; down++) begin : g_way
    // Downwards, everything is mirrored by inverting the sample and the prediction.
    logic [13:0] from, to;
    assign from = predicted ^ {14{1'(down)}};
    assign to = offered ^ {14{1'(down)}};
    for (genvar m = 0; m < 8; m++) begin : g_code
      logic [27:0] near, far, gap, moved;
      logic [13:0] compared, candidate;
      // The prediction comes last, so it joins last. The threshold less the sample, less 1, is
      // negative if the sample reaches it.
      assign near = m < 4 ? {~to, parts[14*(m%4)+:14]} : m == 4 ? {~to, size} :
          compress(size, parts[14*(m%4)+:14], ~to);
      assign far = m < 4 ? {size >> 3, parts[14*(m%4)+:14]} : m == 4 ? {size >> 3, size} :
          compress(size, parts[14*(m%4)+:14], size >> 3);
      assign gap = compress(near[13:0], near[27:14], from);
      assign moved = compress(far[13:0], far[27:14], from);
      assign compared = resolve(m == 0 ? {~offered, predicted} : gap);
      assign candidate = resolve(moved) ^ {14{1'(down)}};
      assign reaches[9*down+m] = compared[13] != (m == 0 && down == 1);
      assign candidates[13*(8*down+m)+:13] = candidate[12:0];
    end
    assign reaches[9*down+8] = 1'b0;
    assign picks[8*down+:8] = reaches[9*down+:8] & ~reaches[9*down+1+:8];
  end

  assign moves = {picks[15:12] | picks[7:4], !reaches[4] && !reaches[13]};
  assign code = {reaches[9], !moves[0], reaches[6] || reaches[15] || |(picks & 16'h0c0c),
      |(picks & 16'haaaa)};
  assign out_valid = in_valid;
  assign in_ready = out_ready;

  // The index falls by 1, or rises by 2, 4, 6 or 8. It is one-hot.
  logic [354:0] steps;
  for (genvar i = 0; i < 5; i++) begin : g_move
    logic [48:0] index;
    logic [21:0] sizes;
    assign index = i == 0 ? index_q >> 1 | 49'(index_q[0]) : index_q << 2 * i |
        {|(index_q >> 48 - 2 * i), 48'd0};
    for (genvar k = 0; k < 22; k++) assign sizes[k] = |(index & column(k));
    assign steps[71*i+:71] = {index, sizes};
  end

  always @* begin
    {next_d, index_d, sizes_d} = '0;
    for (int i = 0; i < 16; i++) next_d |= candidates[13*i+:13] & {13{picks[i]}};
    for (int i = 0; i < 5; i++) {index_d, sizes_d} |= steps[71*i+:71] & {71{moves[i]}};
  end

  logic step_en, step_clk;
  always_latch if (!clk) step_en = rst || in_valid && out_ready;
  assign step_clk = clk & step_en;

  always_ff @(posedge step_clk) begin
    next_q    <= rst ? 13'd2048 : next_d;
    index_n_q <= ~(rst ? 49'd1 : index_d);
    sizes_q   <= rst ? {11'd12, 11'd16} : sizes_d;
  end
endmodule
