// Words enter one register and move to a second when stalled, so both clock enables come straight
// from flops. The output selector has its own copies of the stall flag, each for a few bits.
module skid_buffer (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] in_data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] out_data
);
  localparam int COPIES = 2;
  localparam int BITS = 16 / COPIES;
  logic [15:0]       newer_q, older_q;
  logic [COPIES-1:0] waited_q, fresh_q;
  logic              room_q, free_q, full_q, valid_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [COPIES-1:0] waited_n_q;
  assign waited_q = ~waited_n_q;
  logic room_n_q;
  assign room_q = ~room_n_q;
  assign in_ready = !full_q;
  assign out_valid = valid_q;
  for (genvar i = 0; i < 16; i++)
    assign out_data[i] = (fresh_q[i/BITS] || older_q[i]) && (waited_q[i/BITS] || newer_q[i]);

  logic newer_en, newer_clk;
  always_latch if (!clk) newer_en = room_q;
  assign newer_clk = clk & newer_en;
  logic older_en, older_clk;
  always_latch if (!clk) older_en = free_q;
  assign older_clk = clk & older_en;

  always_ff @(posedge newer_clk) newer_q <= in_data;
  always_ff @(posedge older_clk) older_q <= newer_q;

  // A word that waited is still valid. Naming each copy's own value keeps the copies apart.
  always_ff @(posedge clk) begin
    valid_q    <= !rst && (in_valid || full_q || valid_q && !out_ready);
    full_q     <= !rst && !out_ready && (full_q || valid_q && in_valid);
    room_n_q   <= ~(rst || out_ready || !(full_q || valid_q && in_valid));
    free_q     <= out_ready || !valid_q;
    waited_n_q <= ~({COPIES{!rst && !out_ready}} & (waited_q | {COPIES{valid_q}}));
    fresh_q    <= {COPIES{rst || out_ready}} | fresh_q & {COPIES{!valid_q}};
  end
endmodule
