// The last winner is stored one-hot, so the next state is the grant itself. The runs of idle
// clients depend on the requests alone, and the state passes two AND-ORs. That takes eight flops.
module round_robin_arbiter (
  input  logic       clk,
  input  logic       rst,
  input  logic [7:0] request,
  input  logic       accept,
  output logic [7:0] grant
);
  // Doubled, so that a slice can wrap. The state is stored inverted, which saves a gate.
  logic [15:0] requests, lasts;
  logic [7:0]  last_n_q;
  logic        enable_l, gclk;

  assign requests = {2{request}};
  assign lasts    = {2{~last_n_q}};

  // `near` says that the last winner is one of the four clients before, with no request since.
  logic [7:0] near;

  for (genvar i = 0; i < 8; i++) begin : g_client
    logic [3:0] open;

    for (genvar k = 0; k < 4; k++) assign open[k] = (requests[i+4+:4] & 4'he << k) == 4'd0;
    assign near[i]  = |(open & lasts[i+4+:4]);
    assign grant[i] = (request[i] && near[i]) || (requests[i+4+:5] == 5'h10 && near[i^4]);
  end

  always_latch if (!clk) enable_l = rst || (accept && |request[3:0]) || (accept && |request[7:4]);
  assign gclk = clk & enable_l;

  always_ff @(posedge gclk) last_n_q <= rst ? 8'h7f : ~grant;
endmodule
