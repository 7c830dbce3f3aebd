// Up to 16 descriptors wait in a table. Six stages follow each other through it, each with a pointer
// of its own: fetch, read, align, write, collect responses, report. Data is aligned as it arrives,
// and a write burst starts only when all of it is in the buffer.
module axi_dma #(
  parameter int DATA_BYTES = 4
) (
  input  logic                    clk,
  input  logic                    rst,
  input  logic [31:0]             ring_base,
  input  logic [2:0]              ring_order,
  input  logic [7:0]              tail,
  output logic [7:0]              head,
  output logic                    m_axi_arvalid,
  input  logic                    m_axi_arready,
  output logic                    m_axi_arid,
  output logic [31:0]             m_axi_araddr,
  output logic [7:0]              m_axi_arlen,
  output logic [2:0]              m_axi_arsize,
  output logic [1:0]              m_axi_arburst,
  input  logic                    m_axi_rvalid,
  output logic                    m_axi_rready,
  input  logic                    m_axi_rid,
  input  logic [8*DATA_BYTES-1:0] m_axi_rdata,
  input  logic [1:0]              m_axi_rresp,
  input  logic                    m_axi_rlast,
  output logic                    m_axi_awvalid,
  input  logic                    m_axi_awready,
  output logic                    m_axi_awid,
  output logic [31:0]             m_axi_awaddr,
  output logic [7:0]              m_axi_awlen,
  output logic [2:0]              m_axi_awsize,
  output logic [1:0]              m_axi_awburst,
  output logic                    m_axi_wvalid,
  input  logic                    m_axi_wready,
  output logic [8*DATA_BYTES-1:0] m_axi_wdata,
  output logic [DATA_BYTES-1:0]   m_axi_wstrb,
  output logic                    m_axi_wlast,
  input  logic                    m_axi_bvalid,
  output logic                    m_axi_bready,
  input  logic                    m_axi_bid,
  input  logic [1:0]              m_axi_bresp
);
  localparam int BITS = 8 * DATA_BYTES;
  localparam int LOG  = $clog2(DATA_BYTES);

  assign m_axi_arsize  = 3'(LOG);
  assign m_axi_awsize  = 3'(LOG);
  assign m_axi_arburst = 2'b01;
  assign m_axi_awburst = 2'b01;

  // ---------------------------------------------------------------- The table
  logic [31:0] source      [16];
  logic [31:0] destination [16];
  logic [15:0] length      [16];
  logic [15:0] copied      [16];
  logic [15:0] fence_q, fill_q, empty_q;
  logic [15:0] fetch_error_q, read_error_q, write_error_q;

  // The number of descriptors that have passed each stage.
  logic [7:0] asked_q, reported_q;
  logic [4:0] fetched_q, read_q, aligned_q, written_q, answered_q;

  wire [3:0] fetch_slot  = fetched_q[3:0];
  wire [3:0] read_slot   = read_q[3:0];
  wire [3:0] align_slot  = aligned_q[3:0];
  wire [3:0] write_slot  = written_q[3:0];
  wire [3:0] answer_slot = answered_q[3:0];
  wire [3:0] report_slot = reported_q[3:0];

  wire [7:0]  ring_mask      = ~(8'hff << ring_order);
  wire [31:0] fetch_address  = ring_base + {20'd0, asked_q & ring_mask, 4'd0};
  wire [31:0] report_address = ring_base + {20'd0, reported_q & ring_mask, 4'(16 - DATA_BYTES)};

  // ---------------------------------------------------------------- Read requests
  logic [31:0] read_address;
  logic [4:0]  read_beats;
  logic        read_is_last;

  wire [7:0] in_table   = asked_q - reported_q;
  wire       ar_free    = !m_axi_arvalid || m_axi_arready;
  wire       ask        = ar_free && asked_q != tail && !in_table[4];
  wire       has_read   = read_q != fetched_q;
  wire       reads_none = empty_q[read_slot] || fill_q[read_slot];
  wire       held_back  = fence_q[read_slot] && answered_q != read_q;
  wire       start_read = ar_free && !ask && has_read && !reads_none && !held_back;

  axi_dma_bursts #(.LOG(LOG)) read_bursts (
    .clk, .rst, .start(source[read_slot]), .length(length[read_slot]), .next(start_read),
    .address(read_address), .beats(read_beats), .is_last(read_is_last)
  );

  always_ff @(posedge clk) begin
    if (ar_free) begin
      m_axi_arvalid <= ask || start_read;
      m_axi_arid    <= ask;
    end
    if (ask) begin
      m_axi_araddr <= fetch_address;
      m_axi_arlen  <= 8'(16 / DATA_BYTES - 1);
      asked_q      <= asked_q + 8'd1;
    end
    if (start_read) begin
      m_axi_araddr <= read_address;
      m_axi_arlen  <= {3'd0, read_beats - 5'd1};
    end
    if ((start_read && read_is_last) || (has_read && reads_none)) read_q <= read_q + 5'd1;
    if (rst) begin
      m_axi_arvalid <= 1'b0;
      asked_q       <= 8'd0;
      read_q        <= 5'd0;
    end
  end

  // ---------------------------------------------------------------- Arriving descriptors
  logic [127-BITS:0] earlier_beats_q;
  logic              earlier_failed_q;

  wire         read_taken   = m_axi_rvalid && m_axi_rready;
  wire         beat_failed  = m_axi_rresp[1];
  wire [127:0] descriptor   = {m_axi_rdata, earlier_beats_q};
  wire         fetch_failed = earlier_failed_q || beat_failed;

  always_ff @(posedge clk) begin
    if (read_taken && m_axi_rid) begin
      earlier_beats_q  <= descriptor[127:BITS];
      earlier_failed_q <= fetch_failed && !m_axi_rlast;
      if (m_axi_rlast) begin
        source[fetch_slot]        <= descriptor[31:0];
        destination[fetch_slot]   <= descriptor[63:32];
        length[fetch_slot]        <= descriptor[79:64];
        fence_q[fetch_slot]       <= descriptor[80];
        fill_q[fetch_slot]        <= descriptor[81];
        empty_q[fetch_slot]       <= fetch_failed || descriptor[79:64] == 16'd0;
        fetch_error_q[fetch_slot] <= fetch_failed;
        fetched_q                 <= fetched_q + 5'd1;
      end
    end
    if (rst) begin
      earlier_failed_q <= 1'b0;
      fetched_q        <= 5'd0;
    end
  end

  // ---------------------------------------------------------------- Alignment
  // Each step joins a source word with the one before it. The first may yield no destination word,
  // and the last may need no source word.
  logic [BITS+DATA_BYTES-1:0] buffer [32];
  logic [5:0]                 buffer_in_q, buffer_claimed_q, buffer_out_q;
  logic [15:0]                step_q, count_q;
  logic [BITS-1:0]            previous_q;
  logic [DATA_BYTES-1:0]      previous_lanes_q;
  logic                       failed_q;

  wire [31:0]    align_source = source[align_slot];
  wire [31:0]    align_target = destination[align_slot];
  wire [15:0]    align_length = length[align_slot];
  wire           fills        = fill_q[align_slot];
  wire           skips        = empty_q[align_slot];
  wire [LOG-1:0] to           = align_target[LOG-1:0];
  wire [LOG-1:0] from         = fills ? to : align_source[LOG-1:0];
  wire           primes       = from > to;
  wire [LOG:0]   shift        = {!primes, from} - {1'b0, to};
  wire [16:0]    source_end   = 17'(align_length) + 17'(from) - 17'd1;
  wire [16:0]    target_end   = 17'(align_length) + 17'(to) - 17'd1;
  wire [15:0]    last_read    = 16'(source_end >> LOG);
  wire [15:0]    last_step    = 16'(target_end >> LOG) + 16'(primes);

  wire [5:0] buffered   = buffer_in_q - buffer_out_q;
  wire       has_align  = aligned_q != fetched_q;
  wire       has_source = step_q <= last_read;
  wire       needs_beat = has_source && !fills && !skips;
  wire       data_taken = read_taken && !m_axi_rid;
  wire       step       = has_align && !skips && (needs_beat ? data_taken : !buffered[5]);
  wire       failed     = failed_q || (data_taken && beat_failed);
  assign m_axi_rready   = !has_align || (needs_beat && !buffered[5]);

  wire [DATA_BYTES-1:0] all_lanes   = '1;
  wire [LOG-1:0]        spare_lanes = ~source_end[LOG-1:0];
  wire [DATA_BYTES-1:0] from_first  = step_q == 16'd0 ? all_lanes << from : all_lanes;
  wire [DATA_BYTES-1:0] to_last     = step_q == last_read ? all_lanes >> spare_lanes : all_lanes;
  wire [DATA_BYTES-1:0] lanes       = has_source && !failed ? from_first & to_last : '0;
  wire [BITS-1:0]       current     = fills ? {DATA_BYTES{align_source[7:0]}} : m_axi_rdata;
  wire [BITS-1:0]       out_data    = BITS'({current, previous_q} >> {shift, 3'd0});
  wire [DATA_BYTES-1:0] out_lanes   = DATA_BYTES'({lanes, previous_lanes_q} >> shift);

  function automatic logic [15:0] ones(input logic [DATA_BYTES-1:0] bits);
    ones = 16'd0;
    for (int i = 0; i < DATA_BYTES; i++) ones = ones + 16'(bits[i]);
  endfunction

  wire [15:0] count    = count_q + ones(lanes);
  wire        finishes = (step && step_q == last_step) || (has_align && skips);

  always_ff @(posedge clk) begin
    if (step) begin
      step_q           <= step_q + 16'd1;
      count_q          <= count;
      failed_q         <= failed;
      previous_q       <= current;
      previous_lanes_q <= lanes;
      if (!primes || step_q != 16'd0) begin
        buffer[buffer_in_q[4:0]] <= {out_lanes, out_data};
        buffer_in_q              <= buffer_in_q + 6'd1;
      end
    end
    if (finishes) begin
      copied[align_slot]       <= skips ? 16'd0 : count;
      read_error_q[align_slot] <= failed;
      aligned_q                <= aligned_q + 5'd1;
    end
    if (finishes || rst) begin
      step_q           <= 16'd0;
      count_q          <= 16'd0;
      failed_q         <= 1'b0;
      previous_lanes_q <= '0;
    end
    if (rst) begin
      aligned_q   <= 5'd0;
      buffer_in_q <= 6'd0;
    end
  end

  // ---------------------------------------------------------------- Writes
  logic [31:0] write_address, status_q;
  logic [4:0]  write_beats, beats_left_q;
  logic        write_is_last;
  logic [15:0] ends_descriptor_q;  // for each data burst that awaits its response
  logic [4:0]  sent_q, returned_q;

  wire [5:0] unclaimed   = buffer_in_q - buffer_claimed_q;
  wire [4:0] open_bursts = sent_q - returned_q;
  wire       beat_taken  = m_axi_wvalid && m_axi_wready;
  wire       w_free      = !m_axi_wvalid || (m_axi_wready && m_axi_wlast);
  wire       both_free   = w_free && (!m_axi_awvalid || m_axi_awready);
  wire       report      = both_free && reported_q[4:0] != answered_q;
  wire       has_write   = written_q != fetched_q;
  wire       writes_none = empty_q[write_slot];
  wire       start_write = both_free && !report && has_write && !writes_none && !open_bursts[4]
                        && unclaimed >= {1'b0, write_beats};

  axi_dma_bursts #(.LOG(LOG)) write_bursts (
    .clk, .rst, .start(destination[write_slot]), .length(length[write_slot]), .next(start_write),
    .address(write_address), .beats(write_beats), .is_last(write_is_last)
  );

  wire [DATA_BYTES-1:0]      status_lanes = all_lanes << (DATA_BYTES - 4);
  wire [BITS+DATA_BYTES-1:0] status_beat  = {status_lanes, {(DATA_BYTES / 4){status_q}}};
  assign {m_axi_wstrb, m_axi_wdata} = m_axi_awid ? status_beat : buffer[buffer_out_q[4:0]];
  assign m_axi_wvalid = beats_left_q != 5'd0;
  assign m_axi_wlast  = beats_left_q == 5'd1;

  always_ff @(posedge clk) begin
    if (m_axi_awready) m_axi_awvalid <= 1'b0;
    if (beat_taken) begin
      beats_left_q <= beats_left_q - 5'd1;
      if (!m_axi_awid) buffer_out_q <= buffer_out_q + 6'd1;
    end
    if (report) begin
      m_axi_awvalid <= 1'b1;
      m_axi_awid    <= 1'b1;
      m_axi_awaddr  <= report_address;
      m_axi_awlen   <= 8'd0;
      beats_left_q  <= 5'd1;
      reported_q    <= reported_q + 8'd1;
      status_q      <= {1'b1, 12'd0, fetch_error_q[report_slot], write_error_q[report_slot],
                        read_error_q[report_slot], copied[report_slot]};
    end
    if (start_write) begin
      m_axi_awvalid    <= 1'b1;
      m_axi_awid       <= 1'b0;
      m_axi_awaddr     <= write_address;
      m_axi_awlen      <= {3'd0, write_beats - 5'd1};
      beats_left_q     <= write_beats;
      buffer_claimed_q <= buffer_claimed_q + {1'b0, write_beats};
      sent_q           <= sent_q + 5'd1;
      ends_descriptor_q[sent_q[3:0]] <= write_is_last;
    end
    if ((start_write && write_is_last) || (has_write && writes_none)) written_q <= written_q + 5'd1;
    if (rst) begin
      m_axi_awvalid    <= 1'b0;
      beats_left_q     <= 5'd0;
      reported_q       <= 8'd0;
      written_q        <= 5'd0;
      sent_q           <= 5'd0;
      buffer_claimed_q <= 6'd0;
      buffer_out_q     <= 6'd0;
    end
  end

  // ---------------------------------------------------------------- Write responses
  logic burst_failed_q;

  wire expects_none = answered_q != written_q && empty_q[answer_slot];
  wire response     = m_axi_bvalid && m_axi_bready;
  wire data_answer  = response && !m_axi_bid;
  wire write_failed = burst_failed_q || (data_answer && m_axi_bresp[1]);
  wire all_answered = expects_none || (data_answer && ends_descriptor_q[returned_q[3:0]]);
  assign m_axi_bready = !expects_none;

  always_ff @(posedge clk) begin
    burst_failed_q <= write_failed && !all_answered;
    if (data_answer) returned_q <= returned_q + 5'd1;
    if (response && m_axi_bid) head <= head + 8'd1;
    if (all_answered) begin
      write_error_q[answer_slot] <= write_failed;
      answered_q                 <= answered_q + 5'd1;
    end
    if (rst) begin
      burst_failed_q <= 1'b0;
      returned_q     <= 5'd0;
      answered_q     <= 5'd0;
      head           <= 8'd0;
    end
  end
endmodule

// Cuts a range of bytes into bursts. After the last, it is ready for another range.
module axi_dma_bursts #(
  parameter int LOG = 2
) (
  input  logic        clk,
  input  logic        rst,
  input  logic [31:0] start,
  input  logic [15:0] length,
  input  logic        next,
  output logic [31:0] address,
  output logic [4:0]  beats,
  output logic        is_last
);
  logic [15:0] done_q;

  wire [16:0] last_byte = 17'(length) + 17'(start[LOG-1:0]) - 17'd1;
  wire [15:0] left      = 16'(last_byte >> LOG) + 16'd1 - done_q;
  wire [12:0] in_page   = (13'd4096 - {1'b0, address[11:0]}) >> LOG;
  wire [4:0]  most      = in_page[12:4] == 9'd0 ? in_page[4:0] : 5'd16;

  assign address = ((start >> LOG) + 32'(done_q)) << LOG;
  assign is_last = left <= 16'(most);
  assign beats   = is_last ? left[4:0] : most;

  always_ff @(posedge clk) begin
    if (next) done_q <= is_last ? 16'd0 : done_q + 16'(beats);
    if (rst) done_q <= 16'd0;
  end
endmodule
