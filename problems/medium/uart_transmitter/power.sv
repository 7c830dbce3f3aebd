// The byte waits in latches that open once for a frame, and a counter picks its bits. One flop sees
// every clock edge, two see every other one of a frame, and the rest one for each bit.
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
  // 5 is the parity bit, 6 the stop bit or idle, 7 the start bit, and 8 to 15 the data.
  logic [3:0] place_q;
  logic [1:0] third_q;
  logic [7:0] data_l;
  logic       half_q, tick, stop, open, with_parity_l, odd_l;

  assign tick  = !half_q && third_q == 2'd0;
  assign stop  = !place_q[3] && !place_q[0];
  assign ready = tick && stop;
  assign tx    = place_q[3] ? data_l[place_q[2:0]] : place_q[1] ? !place_q[0] : ^{data_l, odd_l};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic third_clk, bit_clk;

  assign third_clk = clk || !(rst || half_q);
  assign bit_clk   = clk || !(rst || (tick && (valid || !stop)));

  assign open = !bit_clk && stop;
  always_latch if (open) {with_parity_l, odd_l, data_l} = {parity_enable, parity_odd, data};

  always_ff @(posedge clk) half_q <= !rst && !half_q && (valid || !stop || third_q != 2'd0);
  always_ff @(posedge third_clk) third_q <= rst ? 2'd0 : {third_q[0], third_q == 2'd0};

  always_ff @(posedge bit_clk) begin
    if (rst) place_q <= 4'd6;
    else if (&place_q) place_q <= {2'b01, !with_parity_l, with_parity_l};
    else place_q <= place_q ^ {&place_q[2:0], &place_q[1:0], place_q[0], 1'b1};
  end
endmodule
