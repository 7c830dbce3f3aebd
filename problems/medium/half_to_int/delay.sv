// A pipeline: a fine shift, a coarse shift, the decision to round, and two steps of one increment
// that also negates. A clock gate stalls it. The price is four ranks of flops.
module half_to_int (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic [15:0]        half,
  input  logic [1:0]         mode,
  output logic               out_valid,
  input  logic               out_ready,
  output logic signed [15:0] number,
  output logic               invalid,
  output logic               inexact
);
  // The whole pipeline stops while a result waits. `out_valid` has a copy that only does that.
  logic [2:0] valid_q;
  logic owed_q, pipe_en_l, pipe_clk;
  always_latch if (!clk) pipe_en_l = !owed_q || (out_ready || rst);
  assign pipe_clk = clk & pipe_en_l;

  always_ff @(posedge pipe_clk) {owed_q, valid_q} <= rst ? 4'd0 : {valid_q, in_valid};

  logic empty_q;
  always_ff @(posedge pipe_clk) empty_q <= rst || !valid_q[2];
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || out_ready;

  logic [15:0] wide, fine, coarse;
  logic [3:0]  by;
  logic        sign, huge, tiny, away;
  assign sign = half[15];
  assign huge = &half[14:11];
  assign tiny = !half[14] && !(&half[13:11]);
  assign away = mode[1] && mode[0] != sign;
  assign wide = {1'b1, half[9:0], 5'd0};
  assign fine = half[11] ? (half[10] ? wide >> 2 : wide >> 3) : (half[10] ? wide : wide >> 1);
  for (genvar i = 0; i < 4; i++)
    assign by[i] = half[14:11] == 4'(14 - 2 * i) || half[14:11] == 4'(13 - 2 * i);

  // Bit k of `drops_q` says that the coarse shift loses nibble k.
  logic [3:0] by_q;
  logic [2:0] drops_q;
  logic [1:0] fraction_q;
  logic       huge1_q, special_q, sign1_q, away1_q, nearest1_q, tiny_q, normal_q;
  logic [15:0] fine_q;
  always_ff @(posedge pipe_clk) fine_q <= fine;
  always_ff @(posedge pipe_clk) begin
    by_q       <= by;
    drops_q    <= {half[14:11] < 4'd9, half[14:11] < 4'd11, half[14:11] < 4'd13};
    fraction_q <= {|half[9:5], |half[4:0]};
    {huge1_q, special_q, sign1_q} <= {huge, huge && half[10], sign};
    {away1_q, nearest1_q}         <= {away, mode == 2'd0};
    {tiny_q, normal_q}            <= {tiny, |half[13:10]};
  end

  always @* begin
    coarse = '0;
    for (int i = 0; i < 4; i++) coarse |= fine_q >> 4 * i & {16{by_q[i]}};
  end

  // The increment is `up` for a positive number, and its complement for a negative one.
  logic [1:0] sticky_q;
  logic       exact_q, inexact_up_q, tie_up_q, invert_q, keep_q, top2_q, invalid2_q, negative;
  assign negative = sign1_q && !(special_q && |fraction_q);

  logic [15:0] aligned_q, aligned_n_q;
  always_ff @(posedge pipe_clk) aligned_n_q <= ~coarse;
  assign aligned_q = ~aligned_n_q;
  always_ff @(posedge pipe_clk) begin
    sticky_q[0]  <= !tiny_q && (drops_q[0] && |fine_q[3:0] || drops_q[1] && |fine_q[7:4]);
    sticky_q[1]  <= tiny_q ? normal_q || |fraction_q : drops_q[2] && |fine_q[11:8];
    exact_q      <= sign1_q && !huge1_q;
    inexact_up_q <= sign1_q != away1_q && !huge1_q;
    tie_up_q     <= sign1_q != (away1_q || nearest1_q) && !huge1_q;
    invert_q     <= negative != huge1_q;
    keep_q       <= negative == huge1_q;
    top2_q       <= negative;
    invalid2_q   <= huge1_q && (!sign1_q || |fraction_q) || special_q;
  end

  logic [15:0] flipped_q, ones, carries;
  logic [3:0]  blocks_q;
  logic [15:0] plain_q, run_q;
  logic        carry_q, inexact3_q, invalid3_q;

  for (genvar i = 0; i < 16; i++) assign ones[i] = &(flipped_q[i/4*4+:4] | 4'hf << i % 4);

  always_ff @(posedge pipe_clk) begin
    flipped_q  <= {top2_q, aligned_q[15:9] ^ {7{invert_q}}, aligned_q[8:1] ~^ {8{keep_q}}};
    carry_q    <= |sticky_q ? (aligned_q[0] ? tie_up_q : inexact_up_q)
                : !aligned_q[0] ? exact_q : aligned_q[1] ? tie_up_q : inexact_up_q;
    inexact3_q <= aligned_q[0] || |sticky_q;
    invalid3_q <= invalid2_q;

    for (int i = 0; i < 4; i++) blocks_q[i] <= carry_q && &(flipped_q | 16'hffff << 4 * i);
    {plain_q, run_q}   <= {flipped_q, ones};
    {inexact, invalid} <= {inexact3_q, invalid3_q};
  end

  for (genvar i = 0; i < 16; i++) assign carries[i] = run_q[i] && blocks_q[i/4];
  assign number = plain_q ^ carries;
endmodule
