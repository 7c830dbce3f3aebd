// Shifts all 16 half-bits out of one register, while a token counts them. Each pair of bits has its
// own copy of the state, so no flop drives many gates. It takes about fifty flops.
module manchester_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       send,
  input  logic [7:0] data,
  output logic       busy,
  output logic       line
);
  logic [16:0] levels;
  logic [15:0] token_q;
  logic [3:0]  idle_q, busy_q;
  logic        shown_q, taking_q, last_q, going_q;

  assign busy       = shown_q;
  assign line       = shown_q && levels[0];
  assign levels[16] = 1'b0;

  // The token is a 0 in the odd places, so that a step is one inverting gate.
  always_ff @(posedge clk) begin
    token_q  <= rst ? 16'haaaa : {~token_q[14:0], send && taking_q};
    taking_q <= rst || !token_q[15] || (taking_q && !send);
    shown_q  <= !rst && token_q[15] && (shown_q || send);
    idle_q   <= {4{rst || last_q}} | (idle_q & {4{!send}});
    busy_q   <= {4{!rst && going_q}} & (busy_q | {4{send}});
    last_q   <= !rst && token_q[14];
    going_q  <= !(token_q[14] && !rst && shown_q);
  end

  for (genvar i = 0; i < 16; i++) begin : g_half
    logic level, level_q;

    assign level     = data[i/2] == 1'(i);
    assign levels[i] = level_q ^ 1'(i);

    always_ff @(posedge clk) begin
      if (i % 2 == 1) level_q <= !((levels[i+1] || idle_q[i/4]) && (level || busy_q[i/4]));
      else level_q <= (levels[i+1] && !idle_q[i/4]) || (level && !busy_q[i/4]);
    end
  end
endmodule
