// Works on q ^ data[0], whose XOR chain is also the sums of the full adders that find X. The
// register lies after the counts, where it stops their glitches, and rests during blanking.
module tmds_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       display,
  input  logic [7:0] data,
  input  logic [1:0] control,
  output logic [9:0] symbol
);
  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {a ^ b ? c : a, a ^ b ^ c};
  endfunction

  logic [7:0] pixel;
  assign pixel = display && !rst ? data : 8'd0;

  // X is the majority of bits 1 to 7.
  logic [7:0] chain;
  logic [2:0] twos, pairs, ones;
  logic [3:0] parity;
  logic       use_xnor;
  assign chain[1:0] = {pixel[1], 1'b0};
  for (genvar i = 0; i < 3; i++) begin : g_chain
    assign {twos[i], chain[2*i+3]} = add3(chain[2*i+1], pixel[2*i+2], pixel[2*i+3]);
    assign chain[2*i+2] = chain[2*i+1] ^ pixel[2*i+2];
  end
  assign use_xnor = twos[0] && twos[1] || (twos[0] || twos[1]) && twos[2];

  // The ones of q ^ data[0], a pair at a time. A pair differs where its odd data bit is not X.
  assign parity[0] = pixel[1] ^ use_xnor;
  for (genvar i = 0; i < 3; i++) begin : g_count
    logic differs;
    assign differs     = pixel[2*i+3] ^ use_xnor;
    assign parity[i+1] = parity[i] ^ differs;
    assign pairs[i]    = differs ? parity[i] : chain[2*i+2];
  end
  assign ones = {add3(pairs[0], pairs[1], pairs[2]), parity[3]};

  logic [7:0] chain_q;
  logic [3:0] half_q;
  logic [2:0] ones_q;
  logic [1:0] control_q;
  logic       display_q, xnor_q, low_q;

  // The first cycle of blanking clears the pixel and the disparity. After that their clock stops.
  logic pixel_clk, mode_clk, blank_clk;
  assign pixel_clk = clk || !(display || display_q || rst);
  assign mode_clk  = clk || !(rst || display != display_q);
  assign blank_clk = clk || display;

  always_ff @(posedge mode_clk) display_q <= display && !rst;
  always_ff @(posedge blank_clk) control_q <= {control[1] == control[0], control[0]};
  always_ff @(posedge pixel_clk)
    {chain_q, ones_q, xnor_q, low_q} <= {chain, ones, use_xnor, pixel[0]};

  // With `flip` as V ^ data[0], half the disparity grows by `excess` or its complement, and by !X.
  logic [3:0] excess, sum;
  logic       flip, carry;
  assign excess = {!ones_q[2] || !low_q && ones_q[1:0] == 2'd0,
      ones_q[2] == (low_q || |ones_q[1:0]),
                   ones_q[1] == (low_q || ones_q[0]), ones_q[0] == low_q} ^ 4'b0100;
  assign flip = half_q == 4'd0 || ones_q == 3'd4 ? xnor_q ^ low_q : half_q[3] ^ ones_q[2];

  always @* begin
    carry = !xnor_q;
    for (int i = 0; i < 4; i++) {carry, sum[i]} = add3(half_q[i], excess[i] ^ flip, carry);
  end

  always_ff @(posedge pixel_clk) half_q <= display_q ? sum : 4'd0;

  logic even, odd;
  assign even = display_q ? flip : !control_q[0];
  assign odd  = display_q ? flip ^ xnor_q : control_q[0];

  assign symbol[9]   = display_q ? flip ^ low_q : control_q[1];
  assign symbol[8]   = display_q ? !xnor_q : !control_q[0];
  assign symbol[7:0] = chain_q ^ {odd, {3{even, odd}}, display_q ? flip : control_q[0]};
endmodule
