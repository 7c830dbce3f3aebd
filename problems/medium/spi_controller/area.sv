// One gated shift register sends and receives, and a latch holds the outgoing bit through its
// second slot. A feedback shift register on the same clock counts the bits.
module spi_controller (
  input  logic       clk,
  input  logic       rst,
  input  logic       start,
  input  logic [7:0] tx_data,
  input  logic       cpol,
  input  logic       cpha,
  input  logic       miso,
  output logic       cs_n,
  output logic       sclk,
  output logic       mosi,
  output logic       done,
  output logic [7:0] rx_data
);
  // Every other bit is stored inverted, so that a stage is one inverting gate.
  localparam logic [7:0] Inverted = 8'b0101_0101;

  logic [7:0] shift_q;
  logic [3:0] bits_q;
  logic [1:0] phase_q;  // in Gray code
  logic       busy, sampling, full, open;

  // Stored inverted, which saves gates.
  logic busy_n_q;

  assign busy = ~busy_n_q;

  assign cs_n     = !busy;
  assign sampling = phase_q[1] == cpha;
  assign full     = bits_q[3] && !bits_q[2];  // first true after eight steps
  assign sclk    = cpol ^ (phase_q[1] && busy);
  assign done    = cs_n && phase_q[1];
  assign rx_data = shift_q ^ Inverted;

  assign open = !clk && sampling;
  always_latch if (open) mosi = rx_data[7];

  always_ff @(posedge clk) begin
    busy_n_q <= ~(!rst && (busy ? !(full && phase_q == 2'b01) : start));
    phase_q  <= rst || cs_n ? 2'b00 : {phase_q[0], !phase_q[1]};
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic shift_clk;
  assign shift_clk = clk || !(cs_n || (sampling && phase_q[0] != cpha && !full));

  always_ff @(posedge shift_clk) begin
    shift_q <= (Inverted & ~(({rx_data[6:0], miso} | {8{cs_n}}) & (tx_data | {8{busy || rst}})))
             | (~Inverted & (busy ? {rx_data[6:0], miso} : tx_data));
    bits_q  <= busy ? {~bits_q[2:0], bits_q[3] || !bits_q[2]} : 4'd0;
  end
endmodule
