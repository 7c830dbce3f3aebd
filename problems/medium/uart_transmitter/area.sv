// The byte waits in latches and a counter picks its bits, so nothing shifts. Parity is gathered
// from the line, and a Johnson counter times the bits. `tx` comes from logic, not from a flop.
module uart_transmitter (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic [7:0] data,
  input  logic       parity_enable,
  input  logic       parity_odd,
  output logic       ready,
  output logic       tx
);
  // 0 is the parity bit, 1 the stop bit or idle, 2 the start bit, and 8 to 15 the data.
  logic [3:0] place_q;
  logic [2:0] timer_q, timer;
  logic [7:0] data_l;
  logic       tick, advance, open, with_parity_l, parity_q;

  assign timer   = timer_q ^ 3'b010;  // so that each step is one inverting gate
  assign tick    = !timer[2] && !timer[0];
  assign ready   = tick && !place_q[3] && place_q[0];
  assign advance = tick && (valid || !ready);
  assign tx      = place_q[3] ? data_l[place_q[2:0]] : place_q[0] || (!place_q[1] && parity_q);

  assign open = !clk && ready;
  always_latch if (open) {with_parity_l, data_l} = {parity_enable, data};

  always_ff @(posedge clk) begin
    timer_q <= 3'b010 ^ (rst ? 3'd0 : {timer[1:0], !timer[2] && (valid || !ready)});
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(rst || advance);

  always_ff @(posedge bit_clk) begin
    place_q[3] <= !rst && (place_q[3] ? !(&place_q[2:0]) : place_q[1]);
    place_q[2] <= !rst && place_q[2] != (&place_q[1:0]);
    place_q[1] <= !rst && (place_q[1] ? place_q[3] && !place_q[0] : place_q[0]);
    place_q[0] <= rst || (place_q[0] ? &place_q[2:1] && !with_parity_l : place_q[3] || !place_q[1]);
    parity_q   <= ready ? parity_odd : parity_q ^ tx;
  end
endmodule
