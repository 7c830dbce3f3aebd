// Counts differences from the previous data word, not from the lines, in a pipeline of thermometer
// codes. If that word went out inverted, d differences mean 16 - d. It takes many flops.
module bus_invert (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic [15:0] lines,
  output logic        inverted
);
  // Bit k of a count says "more than k".
  function automatic logic [7:0] merge(input logic [3:0] m, n);
    merge = 8'(m) | 8'(n);
    for (int i = 0; i < 4; i++) merge = merge | (8'(m & {4{n[i]}}) << i + 1);
  endfunction

  logic [15:0] word1_q, word2_q, word3_q, differs, pairs, nibbles, bytes;
  logic [7:0]  more, enough;
  logic [2:0]  valid_q;

  logic word_en_l, word_clk;
  always_latch if (!clk) word_en_l = in_valid || rst;
  assign word_clk = clk & word_en_l;
  always_ff @(posedge word_clk) word1_q <= rst ? 16'd0 : data;
  always_ff @(posedge clk) {word2_q, word3_q} <= rst ? 32'd0 : {word1_q, word2_q};
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};

  logic [15:0] word4_q;
  always_ff @(posedge clk) word4_q <= rst ? 16'd0 : word3_q;

  assign differs = data ^ word1_q;
  for (genvar i = 0; i < 16; i += 2) assign pairs[i+:2] = {&differs[i+:2], |differs[i+:2]};
  for (genvar i = 0; i < 16; i += 4)
    assign nibbles[i+:4] = 4'(merge(4'(pairs[i+:2]), 4'(pairs[i+2+:2])));
  logic [15:0] nibbles_q;
  always_ff @(posedge clk) nibbles_q <= nibbles;
  for (genvar i = 0; i < 16; i += 8) assign bytes[i+:8] = merge(nibbles_q[i+:4], nibbles_q[i+4+:4]);
  logic [15:0] bytes_q, bytes_n_q;
  always_ff @(posedge clk) bytes_n_q <= ~bytes;
  assign bytes_q = ~bytes_n_q;

  for (genvar i = 0; i < 8; i++) begin : g_split
    assign more[i]   = bytes_q[i] && bytes_q[15-i];
    assign enough[i] = bytes_q[i] || bytes_q[15-i];
  end

  logic more_q, more_n_q;
  always_ff @(posedge clk) more_n_q <= !(|more);
  assign more_q = !more_n_q;

  logic fewer_q;
  always_ff @(posedge clk) fewer_q <= !(&enough);
  always_ff @(posedge clk) begin
    inverted <= !rst && (inverted ? fewer_q || !valid_q[2] : more_q && valid_q[2]);
  end

  // A copy drives the lines, so that their load stays off the loop.
  logic plain_q;
  always_ff @(posedge clk) begin
    plain_q <= rst || (inverted ? !fewer_q && valid_q[2] : !more_q || !valid_q[2]);
  end
  assign lines = word4_q ^ {16{!plain_q}};
endmodule
