// Tokens replace the counter, and each clock gate has its enable in a flop. Sending and receiving
// have a register each, and copies of the state share out its load. It takes many more flops.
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
  localparam logic [7:0] Inverted = 8'b0101_0101;

  // Bit n of `token` is high in cycle n of a transfer. Storing every other bit inverted, here and
  // in `tx_q`, makes a step one inverting gate.
  logic [34:0] token_q, token;
  logic [7:0]  tx_q, tx, next;
  logic [3:0]  phase_q;
  logic [1:0]  idle_q, busy_q;
  logic        taking_q, selected_q, last_q, going_q, odd_q, sample_q, shift_n_q, move_q;

  assign token = token_q ^ {1'b0, {17{2'b10}}};
  assign tx    = tx_q ^ Inverted;
  assign next  = {tx[6:0], 1'b0};
  assign cs_n  = !selected_q;
  assign sclk  = cpol ^ odd_q;
  assign mosi  = tx[7];
  assign done  = token[34];

  always_ff @(posedge clk) begin
    token_q    <= {1'b0, {17{2'b10}}} ^ (rst ? 35'd0 : {token[33:0], start && taking_q});
    last_q     <= !rst && token[32];
    going_q    <= !(token[32] && !rst && selected_q);
    taking_q   <= rst || token[33] || (taking_q && !start);
    selected_q <= !rst && !token[33] && (selected_q || start);
    idle_q     <= {2{rst || last_q}} | (idle_q & {2{!start}});
    busy_q     <= {2{!rst && going_q}} & (busy_q | {2{start}});

    phase_q   <= rst ? 4'd0 : {phase_q[2:0], (phase_q[3] && !token[31]) || (start && taking_q)};
    odd_q     <= !rst && (phase_q[1] || phase_q[2]);
    sample_q  <= cpha ? phase_q[2] : phase_q[0];
    shift_n_q <= rst || !((cpha ? phase_q[3] : phase_q[1]));
    move_q    <= rst || last_q || !shift_n_q || (taking_q && !start);
  end

  logic rx_en_l, rx_clk;
  always_latch if (!clk) rx_en_l = sample_q;
  assign rx_clk = clk & rx_en_l;

  logic tx_en_l, tx_clk;
  always_latch if (!clk) tx_en_l = move_q;
  assign tx_clk = clk & tx_en_l;

  always_ff @(posedge rx_clk) rx_data <= {rx_data[6:0], miso};

  always_ff @(posedge tx_clk) begin
    for (int i = 0; i < 8; i++) begin
      if (Inverted[i]) tx_q[i] <= !((next[i] || idle_q[i/4]) && (tx_data[i] || busy_q[i/4]));
      else tx_q[i] <= (next[i] && !idle_q[i/4]) || (tx_data[i] && !busy_q[i/4]);
    end
  end
endmodule
