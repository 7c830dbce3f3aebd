// The byte waits in latches that open once for a frame, and a counter picks its bits. A chain of
// four gates gives each part of the counter only the edges that it needs, and none while idle.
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
  // 5 is the parity bit, 7 the stop bit or idle, 6 the start bit, and 8 to 15 the data. The low
  // two bits count in Gray code, so the byte is stored in that order.
  logic [3:0] place_q;
  logic [1:0] third_q;  // 3, 2 and 1 through a bit, for two cycles each
  logic [7:0] data_l, shuffled;
  logic       early_q, stop, open, with_parity_l, odd_l;

  assign stop  = !place_q[3] && &place_q[1:0];
  assign ready = !early_q && (!third_q[1] && stop);
  assign tx    = place_q[3] ? data_l[place_q[2:0]] : place_q[1] ? place_q[0] : ^{data_l, odd_l};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic half_clk, third_clk, bit_clk, nibble_clk;

  assign half_clk   = clk || !(rst || valid || !ready);
  assign third_clk  = half_clk || !(rst || !early_q);
  assign bit_clk    = third_clk || !(rst || !third_q[1]);
  assign nibble_clk = bit_clk || !(rst || place_q[1:0] == 2'd2);

  assign shuffled = {data[6], data[7], data[5:4], data[2], data[3], data[1:0]};
  assign open     = !bit_clk && stop;
  always_latch if (open) {with_parity_l, odd_l, data_l} = {parity_enable, parity_odd, shuffled};

  always_ff @(posedge half_clk) early_q <= !rst && !early_q;
  always_ff @(posedge third_clk) third_q <= rst ? 2'd1 : {third_q[0], !(&third_q)};

  always_ff @(posedge bit_clk) begin
    if (rst) place_q[1:0] <= 2'd3;
    else if (place_q == 4'd14) place_q[1:0] <= {!with_parity_l, 1'b1};
    else place_q[1:0] <= {place_q[0], !place_q[1]};
  end

  always_ff @(posedge nibble_clk) begin
    place_q[3:2] <= rst ? 2'd1 : {!(&place_q[3:2]), place_q[3]};
  end
endmodule
