// Works on q ^ data[0], whose XOR chain is also the sums of the full adders that find X. One
// four-bit adder updates half the disparity in either direction. All is in series.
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
    logic one;
    one  = (a || b) && !(a && b);
    add3 = {a && b || one && c, (one || c) && !(one && c)};
  endfunction

  logic [7:0] pixel;
  assign pixel = data;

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

  // With `flip` as V ^ data[0], half the disparity grows by `excess` or its complement, and by !X.
  logic [3:0] half_q, excess, sum;
  logic       flip, carry;
  assign excess = {!ones[2] || !pixel[0] && ones[1:0] == 2'd0, ones[2] == (pixel[0] || |ones[1:0]),
                   ones[1] == (pixel[0] || ones[0]), ones[0] == pixel[0]} ^ 4'b0100;
  assign flip = half_q == 4'd0 || ones == 3'd4 ? use_xnor ^ pixel[0] : half_q[3] ^ ones[2];

  always @* begin
    carry = !use_xnor;
    for (int i = 0; i < 4; i++) {carry, sum[i]} = add3(half_q[i], excess[i] ^ flip, carry);
  end

  always_ff @(posedge clk) begin
    half_q <= rst || !display ? 4'd0 : sum;
    if (display) symbol <= {flip ^ pixel[0], !use_xnor, chain ^ {4{flip ^ use_xnor, flip}}};
    else symbol <= {control[1] == control[0], 9'b101010100 ^ {9{control[0]}}};
  end
endmodule
