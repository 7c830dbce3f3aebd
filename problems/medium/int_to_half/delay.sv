// A pipeline that normalises the ones' complement, so one increment both negates and rounds. That
// decision is made beside the shifter, from the unshifted bits. A clock gate stalls all four ranks.
module int_to_half (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic signed [15:0] number,
  output logic               out_valid,
  input  logic               out_ready,
  output logic [15:0]        half,
  output logic               inexact
);
  localparam int Ranks = 4;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // Names end in the number of the rank. Below the ones' complement lie copies of the sign.
  logic [15:0] raw, digits, digits1_q;
  logic [14:0] high2_n_q, low2_n_q, coarse2;
  logic [15:0] leads1_q;
  logic [3:0]  busy, nibble1_q, place2, ups1_q, losts1_q, sign_q;
  logic [1:0]  nibble2_q;
  logic [9:0]  high3_n_q, low3_n_q, fraction3, fraction4_q, ones4;
  logic [3:0]  top3_q;
  logic [4:0]  exponent4_q, above4_q;
  logic        up2_q, up3_q, inexact2_q, inexact3_q, inexact4_q, some3_q, full4_q, low4_q;

  // Stored inverted, which saves gates.
  logic [9:0] ones4_n_q;
  logic [3:0] place2_n_q;

  assign ones4  = ~ones4_n_q;
  assign place2 = ~place2_n_q;

  assign raw    = {number[14:0], 1'b0};
  assign digits = {number[14:0] ^ {15{number[15]}}, number[15]};

  for (genvar i = 0; i < 4; i++) begin : g_nibble
    assign busy[i] = number[15] ? !(&raw[4*i+:4]) : |raw[4*i+:4];
  end

  always_ff @(posedge step_clk) begin
    sign_q    <= {sign_q[2:0], number[15]};
    digits1_q <= digits;
    nibble1_q <= {busy[3], busy[3:2] == 2'b01, busy[3:1] == 3'b001, busy[3:1] == 3'b000};
    for (int i = 0; i < 16; i++) leads1_q[i] <= digits[4*(i/4)+:4] >> i % 4 == 4'd1;
    // If bit 11 + i leads, bit i is the first that is lost.
    for (int i = 0; i < 4; i++) begin
      ups1_q[i]   <= number[i] && (number[i+1] || (number[3:0] & ~(4'hf << i)) != 4'd0);
      losts1_q[i] <= (number[3:0] & ~(4'he << i)) != 4'd0;
    end
  end

  // Each four-way choice is cut in two by the flops, which hides its last gate behind the next
  // selects.
  logic [26:0] padded;

  assign padded    = {digits1_q[14:0], {12{sign_q[0]}}};
  assign coarse2   = ~(high2_n_q & low2_n_q);
  assign fraction3 = ~(high3_n_q & low3_n_q);

  always_ff @(posedge step_clk) begin
    high2_n_q <= ~((padded[26:12] & {15{nibble1_q[3]}}) | (padded[22:8] & {15{nibble1_q[2]}}));
    low2_n_q  <= ~((padded[18:4] & {15{nibble1_q[1]}}) | (padded[14:0] & {15{nibble1_q[0]}}));
    place2_n_q <= ~(leads1_q[15:12] | (leads1_q[11:8] & {4{nibble1_q[2]}})
                    | (leads1_q[7:4] & {4{nibble1_q[1]}}) | (leads1_q[3:0] & {4{nibble1_q[0]}}));
    nibble2_q  <= {|nibble1_q[3:2], nibble1_q[3] || nibble1_q[1]};
    up2_q      <= |(ups1_q & leads1_q[15:12]);
    inexact2_q <= |(losts1_q & leads1_q[15:12]);

    high3_n_q  <= ~((coarse2[14:5] & {10{place2[3]}}) | (coarse2[13:4] & {10{place2[2]}}));
    low3_n_q   <= ~((coarse2[12:3] & {10{place2[1]}}) | (coarse2[11:2] & {10{place2[0]}}));
    top3_q     <= {nibble2_q, |place2[3:2], place2[3] || place2[1]};
    some3_q    <= |place2;
    up3_q      <= up2_q != sign_q[1];
    inexact3_q <= inexact2_q;

    fraction4_q <= fraction3;
    low4_q      <= up3_q && &fraction3[4:0];
    full4_q     <= &fraction3[9:5];
    for (int i = 0; i < 5; i++) begin
      ones4_n_q[i]   <= ~(up3_q && &(fraction3[4:0] | 5'h1f << i));
      ones4_n_q[5+i] <= ~(&(fraction3[9:5] | 5'h1f << i));
    end
    // The exponent is 14 more than the place of the leading digit, or 15 after a carry.
    exponent4_q <= {|top3_q[3:1], top3_q[3:1] ^ {top3_q[2:1] == 2'd0, !top3_q[1], 1'b1}, top3_q[0]}
                 & {5{some3_q}};
    above4_q   <= {|top3_q, top3_q ^ {top3_q[2:0] == 3'd0, top3_q[1:0] == 2'd0, !top3_q[0], 1'b1}};
    inexact4_q <= inexact3_q;
  end

  assign half[15]    = sign_q[3];
  assign half[14:10] = low4_q && full4_q ? above4_q : exponent4_q;
  assign half[9:0]   = fraction4_q ^ (ones4 & {{5{low4_q}}, 5'h1f});
  assign inexact     = inexact4_q;
endmodule
